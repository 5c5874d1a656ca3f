import type { Command } from "commander";
import { explain, type Judgement, podsWithoutNode } from "../../analysis/explain/explain.ts";
import { reportsOf } from "../../analysis/explain/report.ts";
import { findSubjects } from "../../analysis/explain/subjects.ts";
import { idOf, titleOf } from "../../analysis/plan/object-id.ts";
import { workloadOf } from "../../analysis/plan/workloads.ts";
import { Nodes, Pods } from "../../api/generated/resources.ts";
import type { KubeObject } from "../../api/object.ts";
import { templateOf } from "../../api/pod-template.ts";
import { matches } from "../../api/selector.ts";
import { counted } from "../../base/wording.ts";
import { ControlPlane } from "../../cluster/control-plane.ts";
import { type Document, placeOf } from "../../cluster/document.ts";
import { type Loaded, load } from "../../cluster/load.ts";
import { type AnswerFlags, addAnswerFlags, giveAnswer, headline, selectorFlag, spaced } from "../answer.ts";
import { judgementLines } from "../explain-text.ts";
import { type Inputs, loadOptionsOf, readInputs, runsAsKubectlPlugin } from "../inputs.ts";
import { printable } from "../terminal.ts";

export function register(program: Command): void {
  const command = program
    .command("explain")
    .description("Say why a pod fits no node, or which scores decide where it goes")
    .argument("[pod...]", "NAME or KIND/NAME (default: every pod that has no node)");
  addAnswerFlags(command)
    .option("-l, --selector <labels>", "only the pods with these labels", selectorFlag)
    .action(run);
}

async function run(words: readonly string[], flags: AnswerFlags): Promise<void> {
  const inputs = await readInputs(flags);
  const cluster = new ControlPlane({ ...inputs.options, controllers: [] });
  const { loaded, refused } = load(cluster, [...inputs.state, ...inputs.documents], {
    ...loadOptionsOf(inputs),
    verbatim: true,
  });
  const documentOf = (object: KubeObject): Document | undefined =>
    loaded.findLast((each) => each.object === object)?.document;
  const rejected = refused.filter(
    ({ name }) => words.length === 0 || words.some((word) => word.split("/").at(-1) === name),
  );
  const scope = { namespace: inputs.namespace, strictly: flags.namespace !== undefined };
  const subjects =
    words.length === 0
      ? allWaiting(cluster, loaded, inputs, flags)
      : rejected.length > 0
        ? []
        : findSubjects(cluster, words, scope);
  const { judgements, unmade } = explain(cluster, subjects);

  const refusals = [
    ...rejected.map(({ kind, namespace, name, message, document }) => ({
      kind,
      namespace,
      name,
      message,
      document,
      what: "is refused",
    })),
    ...unmade.map(({ owner, message }) => ({
      ...owner.metadata,
      kind: owner.kind,
      message,
      document: documentOf(owner),
      what: "can make no pod",
    })),
  ];
  const place = (document: Document | undefined): string | undefined =>
    document?.lineOf() === undefined ? undefined : placeOf(document);
  await giveAnswer(flags, {
    isBadNews: refusals.length > 0 || judgements.some(fitsNowhere),
    notes: [
      ...inputs.notes,
      ...refused
        .filter((each) => !rejected.includes(each))
        .map(({ document, message }) => `${placeOf(document)}: ${message}`),
    ],
    json: () => ({
      pods: (function* () {
        for (const judgement of judgements) yield* reportsOf(judgement);
      })(),
      rejected: refusals.map(({ kind, namespace, name, message }) => ({ kind, namespace, name, message })),
    }),
    lines: () => {
      const blocks = [
        ...refusals.map((each) => [
          headline("error", `${titleOf(idOf(each.kind, each))} ${each.what}`, place(each.document)),
          `    ${printable(each.message)}`,
        ]),
        ...judgements.map((judgement) =>
          judgementLines(judgement, place(documentOf(judgement.owner)), flags.all === true),
        ),
      ];
      const size = `${counted(cluster.store.count(Pods), "pod")} on ${counted(cluster.store.count(Nodes), "node")}`;
      return blocks.length > 0 ? spaced(blocks) : [headline("good", "No pod waits for a node", size)];
    },
  });
}

const fitsNowhere = ({ pods, explanation }: Judgement): boolean =>
  !pods[0].spec.nodeName && explanation.message !== undefined;

/** The pods without a node, and the workloads of the files that have yet to make any. */
function allWaiting(
  cluster: ControlPlane,
  loaded: readonly Loaded[],
  inputs: Inputs,
  flags: AnswerFlags,
): KubeObject[] {
  const asked = loaded.filter(({ isFact }) => !isFact).map(({ object }) => object);
  const usual = runsAsKubectlPlugin() && inputs.origin ? (inputs.namespace ?? "default") : flags.namespace;
  const only = flags.allNamespaces ? undefined : usual;
  const isAsked = new Set(asked);
  const pods = podsWithoutNode(cluster).filter((pod) => !only || pod.metadata.namespace === only || isAsked.has(pod));
  const unstarted = asked.filter((object) => {
    const workload = object.kind === Pods.kind ? undefined : workloadOf(cluster.store, object);
    return workload?.pending.length === 0 && workload.running.length === 0;
  });
  return [...pods, ...unstarted].filter((object) =>
    matches(flags.selector ?? [], templateOf(object)?.metadata?.labels),
  );
}
