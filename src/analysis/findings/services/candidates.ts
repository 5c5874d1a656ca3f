// The workloads that a Service selects, or was meant to.
import type { Service } from "../../../api/generated/types.ts";
import type { Labels } from "../../../api/object.ts";
import { groupOf } from "../../../api/resource.ts";
import { matches, selectorOfLabels } from "../../../api/selector.ts";
import { LABELS } from "../../../api/well-known.ts";
import { groupBy } from "../../../base/collections.ts";
import { memoize } from "../../../base/memoize.ts";
import type { Manifest } from "../../../cluster/document.ts";
import { mayBeCustom } from "../../../cluster/load/outcome.ts";
import { type Difference, differencesBetween, labelsAt } from "../../fixes/labels.ts";
import { slipBetween } from "../../fixes/near-miss.ts";
import type { Scene } from "../../plan/scene.ts";
import { type Workload, workloadsOf } from "../../plan/workloads.ts";

const POD_NAME = "statefulset.kubernetes.io/pod-name";

/** Labels that controllers add to pods, and that no template shows. */
const GENERATED = [POD_NAME, "apps.kubernetes.io/pod-index", LABELS.podTemplateHash, LABELS.revisionHash];

export const workloadsByNamespace: (scene: Scene) => Map<string, Workload[]> = memoize(({ cluster }) =>
  groupBy(workloadsOf(cluster.store), ({ namespace }) => namespace),
);

export function neighboursOf({ metadata }: Service, scene: Scene): Workload[] {
  return workloadsByNamespace(scene).get(metadata.namespace ?? "") ?? [];
}

/** The workloads whose pods, if there were any, the selector would pick. */
export function thoseMatching(workloads: readonly Workload[], selector: Labels): Workload[] {
  const written = selectorOfLabels(
    Object.fromEntries(Object.entries(selector).filter(([key]) => !GENERATED.includes(key))),
  );
  return workloads.filter(
    ({ name, labels }) =>
      matches(written, labels) && (selector[POD_NAME]?.startsWith(`${name}-`) ?? written.length > 0),
  );
}

export interface Candidate {
  readonly workload: Workload;
  readonly differences: readonly Difference[];
  /** Whether the selector matches the labels of the workload's object, which its pods do not get. */
  readonly matchesObject: boolean;
  /** Whether there is no other reasonable reading. */
  readonly isEvident: boolean;
  readonly likeness: number;
}

const stemOf = (name: string): string =>
  name.replace(/[-_](svc|service|headless|lb|nodeport|deploy|deployment|app|sts)$/, "");

export function isNamesake({ metadata }: Service, { name }: Workload): boolean {
  return slipBetween(stemOf(metadata.name), stemOf(name)) < 1;
}

/** The workloads of the Service's namespace that are most like what it asks for, if any is at all. */
export function nearestTo(service: Service, selector: Labels, scene: Scene): Candidate[] {
  const candidates = neighboursOf(service, scene).map((workload): Candidate => {
    const differences = differencesBetween(selector, workload.labels);
    const matchesObject = matches(selectorOfLabels(selector), workload.object.metadata.labels);
    const isEvident = matchesObject || differences.every(({ isSlip }) => isSlip);
    const shared = Object.keys(selector).length - differences.length;
    const sameValue = differences.filter(({ found, wanted }) => found?.value === wanted).length;
    const likeness = 8 * Number(isEvident) + 4 * Number(isNamesake(service, workload)) + 2 * shared + sameValue;
    return { workload, differences, matchesObject, isEvident, likeness };
  });
  // Among very few workloads, any is a suspect.
  const best = candidates.reduce((most, { likeness }) => Math.max(most, likeness), candidates.length <= 2 ? 0 : 1);
  return candidates.filter(({ likeness }) => likeness === best);
}

/** Widely used custom resources that are known to make no pods which a Service of the user's would select. */
const PODLESS_GROUPS =
  /(cert-manager\.io|istio\.io|external-secrets\.io|bitnami\.com|traefik\.io|metallb\.io|autoscaling\.k8s\.io)$/;
const PODLESS_KINDS = /(Monitor|Rule|Policy|Route|Config|Secret|ScaledObject)$/;

const customResourcesIn: (scene: Scene) => Manifest[] = memoize((scene) =>
  scene
    .allDocuments()
    .map(({ json }) => json)
    .filter(
      (json) => mayBeCustom(json) && !PODLESS_GROUPS.test(groupOf(json.apiVersion)) && !PODLESS_KINDS.test(json.kind),
    ),
);

/** Whether a custom resource surely makes such pods, may make them, or there is none that could. */
export function customPods(scene: Scene, selector: Labels): "surely" | "maybe" | "no" {
  const resources = customResourcesIn(scene);
  if (
    resources.some((json) =>
      matches(selectorOfLabels(selector), labelsAt(json, ["spec", "template", "metadata", "labels"])),
    )
  )
    return "surely";
  return resources.length > 0 ? "maybe" : "no";
}
