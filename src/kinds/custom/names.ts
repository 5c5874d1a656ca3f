// The definitions of one group share their names: the first to ask for one has it.
import { conditionOf, isTrue, withCondition } from "../../api/conditions.ts";
import { CustomResourceDefinitions } from "../../api/generated/resources.ts";
import type { CustomResourceDefinition, CustomResourceDefinitionNames } from "../../api/generated/types.ts";
import { shareBranches } from "../../base/json.ts";
import { index } from "../../store/indexes.ts";
import type { World } from "../kind.ts";

export const definitionsByGroup = index(CustomResourceDefinitions, ({ spec }) => spec.group);

/** The names under which a definition is served, if it is. One that was dumped without its status is. */
export function servedNames({ spec, status }: CustomResourceDefinition): CustomResourceDefinitionNames | undefined {
  if (conditionOf(status.conditions, "Established")?.status === "False") return undefined;
  return status.acceptedNames?.kind ? status.acceptedNames : spec.names;
}

const CONFLICTS = {
  plural: "PluralConflict",
  singular: "SingularConflict",
  shortNames: "ShortNamesConflict",
  kind: "KindConflict",
  listKind: "ListKindConflict",
} as const;

type Claim = keyof typeof CONFLICTS;

const CLAIMS = Object.keys(CONFLICTS) as Claim[];

const namesIn = (names: CustomResourceDefinitionNames | undefined, claim: Claim): string[] =>
  [names?.[claim] ?? []].flat();

/** Accepts each name that is free, and establishes the definition once all are. */
export function withAcceptedNames(
  definition: CustomResourceDefinition,
  { store, clock }: World,
): CustomResourceDefinition {
  const { metadata, spec, status } = definition;
  const others = store.lookup(definitionsByGroup, spec.group).filter((other) => other.metadata.name !== metadata.name);
  const taken = new Set(
    others.flatMap((other) => CLAIMS.flatMap((claim) => namesIn(other.status.acceptedNames, claim))),
  );
  const conflicts = CLAIMS.flatMap((claim) =>
    namesIn(spec.names, claim)
      .filter((name) => taken.has(name))
      .map((name) => ({ claim, name })),
  );
  const kept = conflicts.map(({ claim }) => [
    claim,
    status.acceptedNames?.[claim] ?? (claim === "kind" || claim === "plural" ? "" : undefined),
  ]);
  const conflict = conflicts.at(-1);
  const accepted = conflict
    ? { status: "False", reason: CONFLICTS[conflict.claim], message: `"${conflict.name}" is already in use` }
    : { status: "True", reason: "NoConflicts", message: "no conflicts found" };
  const established =
    conflict && !isTrue(status.conditions, "Established")
      ? { status: "False", reason: "NotAccepted", message: "not all names are accepted" }
      : { status: "True", reason: "InitialNamesAccepted", message: "the initial names have been accepted" };
  const now = clock.timestamp();
  const named = withCondition(status.conditions, { type: "NamesAccepted", ...accepted }, now);
  const conditions = withCondition(named, { type: "Established", ...established }, now);
  const acceptedNames = { ...spec.names, ...Object.fromEntries(kept) };
  return { ...definition, status: shareBranches({ ...status, acceptedNames, conditions }, status) };
}
