// An applier against the other managers of an object.
import { ApiError } from "../../api/errors.ts";
import type { KubeObject } from "../../api/object.ts";
import { compareText, sumOf } from "../../base/collections.ts";
import type { Kind } from "../../kinds/kind.ts";
import { removedFields, writtenFields } from "./changes.ts";
import { difference, type FieldSet, intersection, pathsOf, union } from "./field-set.ts";
import { inheritedFields } from "./last-applied.ts";
import {
  entryFor,
  isSameManager,
  type Manager,
  ownable,
  readManagers,
  type Writer,
  withoutFields,
} from "./managers.ts";
import { shapeOfKind } from "./shape.ts";
import { afterUpdate } from "./track.ts";

export interface Applier extends Writer {
  /** Takes fields from their owners, where it would otherwise conflict. */
  readonly force: boolean;
}

/** The applier's own entry and the others. All of an object that was never tracked belongs to one stand-in. */
export function managersFacing(
  kind: Kind,
  live: KubeObject | undefined,
  applier: Applier,
): { before: Manager | undefined; others: Manager[] } {
  const standIn = { manager: "before-first-apply", now: applier.now };
  const managers = live
    ? (readManagers(live.metadata.managedFields) ?? afterUpdate(kind, [], undefined, live, standIn))
    : [];
  const own = entryFor(kind, applier, "Apply");
  const before = managers.find((entry) => isSameManager(entry, own));
  return { before, others: managers.filter((entry) => entry !== before) };
}

/** The other managers, once they have given up what the apply changes. */
export function yielding(
  kind: Kind,
  others: readonly Manager[],
  live: KubeObject,
  next: unknown,
  applier: Applier,
): Manager[] {
  if (others.length === 0) return [];
  const shape = shapeOfKind(kind);
  const written = ownable(kind, applier, writtenFields(shape, live, next));
  if (!applier.force) refuseConflicts(others, difference(written, inheritedFields(shape, live, applier)));
  return withoutFields(others, union(written, ownable(kind, applier, removedFields(shape, live, next))));
}

/** Refuses an apply that would change fields which others own. */
function refuseConflicts(others: readonly Manager[], written: FieldSet | undefined): void {
  const conflicts = others
    .flatMap((entry) => {
      const shared = intersection(entry.fieldsV1, written);
      return shared ? [{ who: describe(entry), paths: pathsOf(shared) }] : [];
    })
    .sort((a, b) => compareText(a.who, b.who));
  const count = sumOf(conflicts, ({ paths }) => paths.length);
  if (count === 0) return;
  const causes = conflicts.flatMap(({ who, paths }) =>
    paths.map((field) => ({ reason: "FieldManagerConflict", message: `conflict with ${who}`, field })),
  );
  const lines = conflicts.flatMap(({ who, paths }) => [`conflicts with ${who}:`, ...paths.map((path) => `- ${path}`)]);
  const message =
    count === 1
      ? `1 conflict: ${causes.map(({ message, field }) => `${message}: ${field}`).join("")}`
      : `${count} conflicts: ${lines.join("\n")}`;
  throw new ApiError(409, "Conflict", `Apply failed with ${message}`, { causes });
}

function describe({ manager = "", subresource, operation, apiVersion }: Manager): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : "";
  return `${JSON.stringify(manager)}${through}${operation === "Update" ? ` using ${apiVersion}` : ""}`;
}
