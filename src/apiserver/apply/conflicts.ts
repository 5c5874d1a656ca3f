import { ApiError } from "../../api/errors.ts";
import { compareText, sumOf } from "../../base/collections.ts";
import { type FieldSet, intersection, pathsOf } from "./field-set.ts";
import type { Manager } from "./managers.ts";

/** Refuses an apply that would change fields which others own. */
export function refuseConflicts(others: readonly Manager[], written: FieldSet | undefined): void {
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
