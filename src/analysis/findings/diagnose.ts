import { Services } from "../../api/generated/resources.ts";
import type { Service } from "../../api/generated/types.ts";
import { compareText, distinct, entryOf, groupBy, sumOf } from "../../base/collections.ts";
import type { Document } from "../../cluster/document.ts";
import type { Remedy } from "../fixes/remedy.ts";
import { type Loss, lossesIn } from "../plan/losses.ts";
import { idOfObject } from "../plan/object-id.ts";
import type { Scene } from "../plan/scene.ts";
import { type Workload, workloadsOf } from "../plan/workloads.ts";
import { isAtLeast, type ObjectId, type Severity } from "./finding.ts";
import { type Mistake, mistakesIn, mistakesOfPods } from "./mistakes.ts";
import type { Account, Diagnosis, Rule } from "./rule.ts";
import { RULES } from "./rules.ts";

/** What to look at, besides the scene's own manifests. */
export interface Subjects {
  readonly workloads: readonly Workload[];
  readonly services: readonly Service[];
  readonly losses: readonly Loss[];
  /** The only objects to apply costly rules to. By default, all. */
  readonly focus?: ReadonlySet<ObjectId>;
}

/** One cause, with all that suffers from it. */
export interface Problem {
  readonly key: string;
  readonly rule: Rule;
  readonly severity: Severity;
  readonly object: ObjectId;
  readonly extent: number;
  /** Whether the API refused something, which hides whatever else is wrong with it. */
  readonly isRefusal: boolean;
  /** All that name this cause. The first speaks for them. */
  readonly diagnoses: readonly Diagnosis[];
  readonly symptoms: readonly Problem[];
}

export function everythingIn({ cluster: { store } }: Scene): Subjects {
  const services = store.list(Services).sort((a, b) => compareText(idOfObject(a), idOfObject(b)));
  return { workloads: workloadsOf(store), services, losses: lossesIn(store) };
}

/** Every problem of the subjects, symptoms among them. */
export function diagnose(scene: Scene, { workloads, services, losses, focus }: Subjects): Problem[] {
  const found: { rule: Rule; diagnosis: Diagnosis; isRefusal: boolean }[] = [];
  const explain = (mistake: Mistake): void => {
    for (const rule of RULES) {
      const diagnosis = rule.ofMistake?.(mistake, scene);
      if (diagnosis) return void found.push({ rule, diagnosis, isRefusal: true });
    }
  };
  for (const refusal of scene.refusals) mistakesIn(refusal, scene).forEach(explain);
  for (const workload of workloads) mistakesOfPods(workload, scene).forEach(explain);

  const manifests = scene.documents
    .filter(({ json }) => json.kind !== "Node")
    .map((document): [Document, ObjectId] => [document, scene.idOf(document)]);
  for (const rule of RULES) {
    const add = (diagnoses: Diagnosis | readonly Diagnosis[] | undefined): void => {
      if (diagnoses) for (const diagnosis of [diagnoses].flat()) found.push({ rule, diagnosis, isRefusal: false });
    };
    if (rule.ofManifest) for (const [document, id] of manifests) add(rule.ofManifest(document, id, scene));
    if (rule.ofService) for (const service of services) add(rule.ofService(service, scene));
    if (rule.ofLoss) for (const loss of losses) add(rule.ofLoss(loss, scene));
    for (const workload of rule.ofWorkload ? workloads : []) {
      if (!rule.isCostly || !focus || focus.has(workload.id)) add(rule.ofWorkload?.(workload, scene));
    }
  }

  const keyOf = ({ rule, diagnosis: { cause, object, topic = "" } }: (typeof found)[number]): string =>
    `${rule.name} ${cause ?? `${object} ${topic}`}`;
  return [...groupBy(found, keyOf)].flatMap(([key, alike]) =>
    alike.slice(0, 1).map(({ rule, diagnosis: { object, severity = rule.severity }, isRefusal }) => {
      const diagnoses = alike.map(({ diagnosis }) => diagnosis);
      const extent = sumOf(diagnoses, (each) => each.extent ?? 1);
      return { key, rule, severity, object, extent, isRefusal, diagnoses, symptoms: [] };
    }),
  );
}

/** Folds each symptom into its root. A root is as severe as the worst of its symptoms, unless it is a mere note. */
export function rootsAmong(problems: readonly Problem[]): Problem[] {
  const byObject = new Map<ObjectId, Problem[]>();
  for (const problem of problems) {
    for (const object of sufferersOf(problem)) entryOf(byObject, object, () => []).push(problem);
  }
  const rootOf = (problem: Problem, seen: readonly Problem[] = []): Problem => {
    const direct = problem.diagnoses[0]?.roots
      ?.flatMap(({ object, rule }) =>
        (byObject.get(object) ?? []).filter((each) => (rule ? each.rule.name === rule : each.severity === "error")),
      )
      .find((each) => each !== problem && !seen.includes(each));
    return direct ? rootOf(direct, [...seen, problem]) : problem;
  };
  return [...groupBy(problems, (problem) => rootOf(problem))].map(([root, family]) => {
    const isGrave = root.severity !== "note" && family.some(({ severity }) => isAtLeast(severity, "error"));
    return { ...root, severity: isGrave ? "error" : root.severity, symptoms: family.filter((each) => each !== root) };
  });
}

/** The objects that suffer from a problem, its own first. */
export function sufferersOf({ diagnoses, symptoms }: Problem): ObjectId[] {
  return distinct([
    ...diagnoses.flatMap(({ object, affects = [] }) => [object, ...affects]),
    ...symptoms.flatMap(sufferersOf),
  ]);
}

/** The first diagnosis' account. Where each of several has the same remedy, it is one remedy for them all. */
export function accountOf({ diagnoses }: Problem): Account {
  const accounts = diagnoses.map((diagnosis) => diagnosis.account());
  const bySummary = groupBy(
    accounts.flatMap(({ remedies = [] }) => remedies),
    ({ summary }) => summary,
  );
  const remedies = [...bySummary.values()].flatMap((same): Remedy[] => {
    const alterations = new Map(same.flatMap((each) => each.alterations).map((each) => [JSON.stringify(each), each]));
    return same.slice(0, 1).map((first) => ({ ...first, alterations: [...alterations.values()] }));
  });
  return { path: [], headline: "", details: [], ...accounts[0], remedies };
}
