// What the columns of `kubectl get` have in common.
import type { LabelSelector, PodSpec } from "../api/generated/types.ts";
import type { KubeObject, Labels } from "../api/object.ts";
import { formatSelector } from "../api/selector.ts";
import { SECOND } from "../base/clock.ts";
import type { Column } from "./kind.ts";

export const NONE = "<none>";
export const UNSET = "<unset>";

const [MINUTE, HOUR, DAY, YEAR] = [60, 3600, 86_400, 365 * 86_400];

/** Below each bound in seconds, a duration is given in these units. */
const PRECISIONS: readonly (readonly [number, ...(readonly [number, string])[]])[] = [
  [2 * MINUTE, [1, "s"]],
  [10 * MINUTE, [MINUTE, "m"], [1, "s"]],
  [3 * HOUR, [MINUTE, "m"]],
  [8 * HOUR, [HOUR, "h"], [MINUTE, "m"]],
  [2 * DAY, [HOUR, "h"]],
  [8 * DAY, [DAY, "d"], [HOUR, "h"]],
  [2 * YEAR, [DAY, "d"]],
  [8 * YEAR, [YEAR, "y"], [DAY, "d"]],
  [Number.POSITIVE_INFINITY, [YEAR, "y"]],
];

/** As kubectl shows an age: `45s`, `3m20s`, `5d`. */
export function formatDuration(ms: number): string {
  const seconds = Math.trunc(ms / SECOND);
  const [, major, minor] = PRECISIONS.find(([bound]) => seconds < bound) ?? [];
  if (!major || seconds < -1) return "<invalid>";
  const rest = minor ? Math.floor((seconds % major[0]) / minor[0]) : 0;
  return `${Math.max(0, Math.floor(seconds / major[0]))}${major[1]}${minor && rest ? rest + minor[1] : ""}`;
}

export function ageSince(timestamp: string | undefined, now: number): string {
  return timestamp ? formatDuration(now - Date.parse(timestamp)) : "<unknown>";
}

export const text = <T>(name: string, cell: Column<T>["cell"]): Column<T> => ({ name, type: "string", cell });
export const count = <T>(name: string, cell: (object: T) => number | undefined): Column<T> => ({
  name,
  type: "integer",
  cell: (object) => cell(object) ?? 0,
});
export const wide = <T>(name: string, cell: Column<T>["cell"]): Column<T> => ({ ...text(name, cell), wide: true });

export const NAME: Column<KubeObject> = {
  name: "Name",
  type: "string",
  format: "name",
  cell: (it) => it.metadata.name,
};
export const AGE: Column<KubeObject> = text("Age", ({ metadata }, now) => ageSince(metadata.creationTimestamp, now));

export const selectorCell = (selector: LabelSelector | undefined): string => formatSelector(selector ?? {}) || NONE;
export const labelsCell = (matchLabels: Labels | undefined): string => selectorCell({ matchLabels });

/** The first three, and how many more there are. */
export function abridged(items: readonly string[], whenEmpty = ""): string {
  const shown = items.slice(0, 3).join(",");
  return items.length > 3 ? `${shown} + ${items.length - 3} more...` : shown || whenEmpty;
}

/** The wide columns of a kind that makes pods. */
export function templateColumns<T>(
  specOf: (object: T) => PodSpec | undefined,
  selector?: (object: T) => string,
): Column<T>[] {
  const listed = (key: "name" | "image") => (object: T) =>
    (specOf(object)?.containers ?? []).map((container) => container[key]).join(",");
  return [
    wide("Containers", listed("name")),
    wide("Images", listed("image")),
    ...(selector ? [wide("Selector", selector)] : []),
  ];
}
