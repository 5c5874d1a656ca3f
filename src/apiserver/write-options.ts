import { forbidden, invalid, required, unsupported } from "../api/field-error.ts";
import type { DeleteOptions } from "../api/generated/types.ts";
import { managerName } from "./apply/track.ts";
import { checkOptions } from "./refusals.ts";
import type { DeleteRequest } from "./request.ts";
import { integerParameter, isSet, type Query } from "./request-info.ts";

const VALIDATIONS = ["", "Ignore", "Strict", "Warn"];
const POLICIES = ["Foreground", "Background", "Orphan"];
const OPTIONS_OF: Readonly<Record<string, string>> = { create: "CreateOptions", update: "UpdateOptions" };

export interface WriteOptions {
  readonly dryRun: boolean;
  /** What becomes of unknown fields: Ignore, Strict or Warn. */
  readonly fieldValidation: string;
  readonly manager: string;
  readonly force: boolean;
}

const checkDryRun = (values: readonly string[]) =>
  values.some((value) => value !== "All") && unsupported("dryRun", values, ["All"]);

/** The verb is create, update, patch or apply. */
export function writeOptionsOf(verb: string, query: Query, userAgent: string | undefined): WriteOptions {
  const kind = OPTIONS_OF[verb] ?? "PatchOptions";
  const [dryRun, validation] = [query.getAll("dryRun"), query.get("fieldValidation") ?? ""];
  const fieldManager = query.get("fieldManager") ?? undefined;
  checkOptions(kind, [
    verb === "apply" && !fieldManager && required("fieldManager", "is required for apply patch"),
    verb === "patch" && query.get("force") !== null && forbidden("force", "may not be specified for non-apply patch"),
    checkDryRun(dryRun),
    !VALIDATIONS.includes(validation) && unsupported("fieldValidation", validation, VALIDATIONS),
  ]);
  return {
    dryRun: dryRun.length > 0,
    fieldValidation: validation || "Warn",
    manager: managerName(fieldManager, userAgent, kind),
    force: isSet(query, "force"),
  };
}

/** Options come in the body or in the query. A dry run that either asks for is one. */
export function deleteRequestOf(body: DeleteOptions | undefined, query: Query): DeleteRequest {
  const { gracePeriodSeconds, propagationPolicy: policy, orphanDependents, preconditions } = body ?? inQuery(query);
  const dryRun = [...(body?.dryRun ?? []), ...query.getAll("dryRun")];
  const both = "orphanDependents and deletionPropagation cannot be both set";
  checkOptions("DeleteOptions", [
    !!policy && orphanDependents !== undefined && invalid("propagationPolicy", policy, both),
    !!policy && !POLICIES.includes(policy) && unsupported("propagationPolicy", policy, [...POLICIES, "nil"]),
    checkDryRun(dryRun),
  ]);
  const legacyPolicy = orphanDependents === undefined ? undefined : orphanDependents ? "Orphan" : "Background";
  return { dryRun: dryRun.length > 0, gracePeriodSeconds, propagationPolicy: policy || legacyPolicy, preconditions };
}

function inQuery(query: Query): DeleteOptions {
  return {
    gracePeriodSeconds: integerParameter(query, "gracePeriodSeconds"),
    propagationPolicy: query.get("propagationPolicy") ?? undefined,
    orphanDependents: query.get("orphanDependents") === null ? undefined : isSet(query, "orphanDependents"),
  };
}
