import type { KubeObject } from "../../api/object.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import type { Document } from "../../cluster/document.ts";
import { Baseline } from "../findings/baseline.ts";
import { accountOf, diagnose, rootsAmong, sufferersOf } from "../findings/diagnose.ts";
import type { Fix } from "../findings/finding.ts";
import { withoutSecrets } from "../findings/secrets.ts";
import { startNotingLosses } from "../plan/losses.ts";
import { idOfObject } from "../plan/object-id.ts";
import { settle } from "../plan/play.ts";
import { Scene, type Setting } from "../plan/scene.ts";
import { workloadOf } from "../plan/workloads.ts";
import { searchFixes } from "./search.ts";
import { byAmending } from "./trial.ts";

export type FixFinder = (subject: KubeObject, mostFixes?: number) => Fix[];

/**
 * Makes the function that finds tried fixes for a pod or a workload whose pods are pending or refused. The cluster is
 * left as it is, and may change between calls; but one without controllers is forked at the first call, and given them.
 * Patches are against `documents` where those describe the object, and else against the stored object.
 * @example
 * const fixesFor = fixFinder(cluster, documents);
 * fixesFor(pod).map(({ summary, outcome }) => `${summary}: ${outcome}`);
 */
export function fixFinder(
  cluster: ControlPlane,
  documents: readonly Document[] = [],
  setting: Setting = {},
): FixFinder {
  let whole: Scene | undefined;
  const sceneOfAll = (): Scene => {
    const working = cluster.options.controllers ? cluster.fork({ controllers: undefined }) : cluster;
    if (working !== cluster) settle(working, 0);
    return new Scene(working, setting, documents);
  };
  return (subject, mostFixes = 3) => {
    whole ??= sceneOfAll();
    const amends = whole;
    return amends.cluster.trial(() => fixesIn(amends, subject, mostFixes));
  };
}

function fixesIn(whole: Scene, subject: KubeObject, mostFixes: number): Fix[] {
  const { cluster, setting } = whole;
  startNotingLosses(cluster.store);
  const workload = workloadOf(cluster.store, whole.stored(idOfObject(subject))?.object ?? subject);
  if (!workload) return [];
  const scene = new Scene(cluster, setting, [whole.documentOf(workload.id) ?? []].flat(), { amends: whole });
  const problems = rootsAmong(diagnose(scene, { workloads: [workload], services: [], losses: [], focus: new Set() }));
  const problem = problems.find((each) => each.severity === "error" && sufferersOf(each).includes(workload.id));
  if (!problem) return [];
  const search = {
    scene,
    baseline: new Baseline(scene),
    trial: byAmending(scene),
    mostFixes,
    mostTrials: 10 * mostFixes,
  };
  return searchFixes(search, problem, accountOf(problem).remedies ?? []).map(withoutSecrets);
}
