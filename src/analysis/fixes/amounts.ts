// Reads and changes what a manifest's containers ask for.

import { countedAmount } from "../../api/pod-resources.ts";
import { type JsonPath, valueAt } from "../../base/json.ts";
import { formatAmount, resourceName } from "../explain/amounts.ts";
import type { ObjectId } from "../findings/finding.ts";
import type { Scene } from "../plan/scene.ts";
import { inSpec, type Workload } from "../plan/workloads.ts";
import { itemsAt, textAt } from "../plan/written.ts";
import type { Edit } from "./edits.ts";
import { type Remedy, remedy } from "./remedy.ts";

export type Side = "requests" | "limits";

/** A manifest that describes pods. */
export interface Described extends Pick<Workload, "templatePath"> {
  readonly object: ObjectId;
  readonly json: unknown;
}

export interface WrittenContainer {
  readonly name: string;
  readonly path: JsonPath;
  /** The quantity as it is written, if it is. */
  amount(side: Side, resource: string): string | undefined;
}

const MEBIBYTE = 2 ** 20;

export function describedIn(scene: Scene, { id, templatePath }: Workload): Described {
  return { object: id, json: scene.manifestOf(id), templatePath };
}

export function containersIn(described: Described): WrittenContainer[] {
  const paths = ["containers", "initContainers"].flatMap((list) => itemsAt(described.json, inSpec(described, list)));
  return paths.map((path) => written(valueAt(described.json, path), path));
}

function written(container: unknown, path: JsonPath): WrittenContainer {
  return {
    name: textAt(container, ["name"]) ?? "the pod",
    path,
    amount: (side, resource) => textAt(container, ["resources", side, resource])?.trim(),
  };
}

/** What a container counts with: a limit stands in for a request that is left out. */
export function effectiveAmount(container: WrittenContainer, side: Side, resource: string): number {
  return countedAmount(resource, container.amount(side, resource) ?? container.amount("limits", resource));
}

/** The container that asks for the most of a resource, or the pod itself when it states a total. */
export function greediest(described: Described, side: Side, resource: string): WrittenContainer | undefined {
  const pod = written(valueAt(described.json, inSpec(described)), inSpec(described));
  if (pod.amount(side, resource) !== undefined) return pod;
  return containersIn(described).toSorted(
    (a, b) => effectiveAmount(b, side, resource) - effectiveAmount(a, side, resource),
  )[0];
}

/** Down to a number that a person would write. */
function rounded(resource: string, amount: number): number {
  const unit =
    resource === "cpu"
      ? amount < 200
        ? 5
        : 50
      : amount < MEBIBYTE
        ? 1
        : amount < 8192 * MEBIBYTE
          ? MEBIBYTE
          : 1024 * MEBIBYTE;
  return Math.floor(amount / unit) * unit;
}

/** Brings a pod's total for a resource from `now` down to `most`, at the cost of its greediest container. */
export function lowering(described: Described, side: Side, resource: string, now: number, most: number): Remedy[] {
  const container = greediest(described, side, resource);
  if (!container || most >= now) return [];
  const own = effectiveAmount(container, side, resource) || now;
  const lowered = rounded(resource, own - (now - most));
  if (lowered <= 0) return [];
  const to = formatAmount(resource, lowered);
  const other = side === "requests" ? "limits" : "requests";
  // Devices and huge pages must have equal sides, and no request may exceed its limit.
  const isTied =
    side === "requests"
      ? !["cpu", "memory", "ephemeral-storage"].includes(resource)
      : countedAmount(resource, container.amount(other, resource)) > lowered;
  const sides = isTied ? [side, other] : [side];
  const edits = sides.map((each): Edit => ({ set: [...container.path, "resources", each, resource], to }));
  const what = `${resourceName(resource)} ${side.slice(0, -1)}`;
  const from = container.amount(side, resource);
  const summary = from
    ? `Lower the ${what} of ${container.name} from ${from} to ${to}`
    : `Give ${container.name} a ${what} of ${to}`;
  return [
    { ...remedy(from ? "concession" : "adjustment", summary, described.object, ...edits), gist: `lower ${what}` },
  ];
}
