import jsonPatch, { type Operation } from "fast-json-patch";
import { ApiError } from "../../api/errors.ts";
import { isJsonObject, valueAt } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { isTooDeep } from "../nesting.ts";
import { tooLarge } from "../refusals.ts";

const MOST_OPERATIONS = 10_000;
const OPERATIONS: readonly unknown[] = ["add", "remove", "replace", "move", "copy", "test"];

/** Upstream does not say which operation failed, or why. */
const rejected = (): ApiError =>
  new ApiError(422, "Invalid", "the server rejected our request due to an error in our request", {});

/** RFC 6902, whole or not at all. Neither argument is changed. */
export function applyJsonPatch(original: unknown, operations: readonly unknown[]): unknown {
  if (operations.length > MOST_OPERATIONS) {
    throw tooLarge(`The allowed maximum operations in a JSON patch is ${MOST_OPERATIONS}, got ${operations.length}`);
  }
  let document: unknown = jsonPatch.deepClone(original);
  let copiedBytes = 0;
  try {
    for (const given of jsonPatch.deepClone(operations)) {
      const operation = asUpstreamReads(given, document);
      // Each copy can double the document.
      if (operation.op === "copy") copiedBytes += JSON.stringify(valueAt(document, stepsOf(operation.from))).length;
      if (copiedBytes > LIMITS.requestBytes) throw rejected();
      document = jsonPatch.applyOperation(document, operation, true).newDocument;
    }
    if (isTooDeep(document)) throw rejected();
  } catch {
    throw rejected();
  }
  return document;
}

const stepsOf = (pointer: string): string[] => pointer.split("/").slice(1).map(jsonPatch.unescapePathComponent);

/** Upstream is laxer than the RFC: a missing key can be replaced and equals null, and indexes can count from the end. */
function asUpstreamReads(operation: Operation, document: unknown): Operation {
  if (!OPERATIONS.includes(operation.op)) throw rejected();
  const steps = stepsOf(operation.path);
  const last = steps.at(-1) ?? "";
  const parent = valueAt(document, steps.slice(0, -1));
  if (operation.op === "move") {
    const isIntoItself = operation.path.startsWith(`${operation.from}/`);
    if (isIntoItself || valueAt(document, stepsOf(operation.from)) === undefined) throw rejected();
  }
  if (Array.isArray(parent) && /^-\d+$/.test(last)) {
    const at = parent.length + Number(last) + (operation.op === "add" ? 1 : 0);
    return { ...operation, path: `${operation.path.slice(0, -last.length)}${at}` };
  }
  if (typeof parent !== "object" || parent === null) throw rejected();
  if (steps.length === 0 || !isJsonObject(parent) || Object.hasOwn(parent, last)) return operation;
  if (operation.op === "remove") throw rejected();
  if (operation.op === "replace") return { ...operation, op: "add" };
  return operation.op === "test" && operation.value === null ? { op: "_get", path: "", value: null } : operation;
}
