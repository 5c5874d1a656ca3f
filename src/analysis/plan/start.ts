// The state that a plan starts from.
import { Nodes, StorageClasses } from "../../api/generated/resources.ts";
import { ANNOTATIONS } from "../../api/well-known.ts";
import { valueAt } from "../../base/json.ts";
import { ControlPlane, type ControlPlaneOptions } from "../../cluster/control-plane.ts";
import type { Document } from "../../cluster/document.ts";
import { load } from "../../cluster/load.ts";
import type { NodePool } from "../../cluster/node-pool.ts";
import { documentsOfPools } from "../../cluster/pool-notation.ts";
import { addDefaultStorageClass } from "../../cluster/system-objects.ts";
import { play } from "./play.ts";
import type { Scene, Setting } from "./scene.ts";

export interface PlanInputs {
  /** The manifests to apply. */
  readonly documents: readonly Document[];
  /** The state before: manifests, or what a snapshot or a live cluster holds. Only what changes from it is reported. */
  readonly base?: readonly Document[] | undefined;
  /** For objects that name none. */
  readonly namespace?: string | undefined;
  /** By default, they are when there is a base. */
  readonly namespacesAreKnown?: boolean | undefined;
  /** What limits the answer, to pass on. */
  readonly notes?: readonly string[] | undefined;
  readonly options: Pick<ControlPlaneOptions, "now" | "seed" | "schedulerConfig">;
}

export interface Start {
  /** Plans and their trials fork this cluster or undo their work on it, so it stays as it is. */
  readonly cluster: ControlPlane;
  readonly base: Scene | undefined;
  readonly setting: Setting;
  readonly documents: readonly Document[];
  readonly notes: readonly string[];
}

const ASSUMED: NodePool = {
  name: "assumed",
  count: 3,
  resources: { cpu: "64", memory: "256Gi", "ephemeral-storage": "1Ti", pods: "250" },
};

const isNode = ({ json }: Document): boolean => json.kind === Nodes.kind && json.apiVersion === Nodes.apiVersion;

const setsDefaultClass = ({ json }: Document): boolean =>
  json.kind === StorageClasses.kind &&
  (valueAt(json, ["metadata", "name"]) === "standard" ||
    valueAt(json, ["metadata", "annotations", ANNOTATIONS.defaultStorageClass]) === "true");

export function startOf(inputs: PlanInputs): Start {
  const { documents, base = [], namespace, namespacesAreKnown = base.length > 0, options } = inputs;
  const cluster = new ControlPlane(options);
  const all = [...base, ...documents];
  const nodes = all.filter(isNode);
  const isDumped = base.some(({ source }) => source.type === "cluster" || source.type === "snapshot");
  const nodesAreAssumed = nodes.length === 0 && !isDumped;
  if (!isDumped && nodes.every(({ source }) => source.type === "given") && !all.some(setsDefaultClass))
    addDefaultStorageClass(cluster);
  if (nodesAreAssumed) load(cluster, documentsOfPools([ASSUMED]));

  // Base manifests without nodes ran on the nodes that the inputs name.
  const before = base.length === 0 || base.some(isNode) ? base : [...nodes, ...base];
  const notes = [
    ...(inputs.notes ?? []),
    ...(nodesAreAssumed
      ? [
          `The inputs name no nodes, so ${ASSUMED.count} roomy ones are assumed, and what pods demand of nodes is listed as a requirement. Give nodes with -f, --pool or --context.`,
        ]
      : []),
    ...(base.some(({ source }) => source.type === "snapshot")
      ? [
          "A snapshot holds no environment values, commands or arguments, so templates are compared without them: a change to only these starts no rollout here.",
        ]
      : []),
  ];
  return {
    cluster,
    base: before.length > 0 ? play(cluster, { namespace, nodesAreAssumed }, before) : undefined,
    setting: { namespace, nodesAreAssumed, namespacesAreKnown },
    documents: before === base ? documents : documents.filter((document) => !isNode(document)),
    notes,
  };
}
