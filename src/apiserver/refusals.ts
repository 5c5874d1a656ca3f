// Refusals of a request as such, whatever object it is about.
import { ApiError, InvalidError } from "../api/errors.ts";
import type { FieldError } from "../api/field-error.ts";

export function noSuchResource(): ApiError {
  return new ApiError(404, "NotFound", "the server could not find the requested resource", {});
}

export function methodNotAllowed(): ApiError {
  return new ApiError(405, "MethodNotAllowed", "the server does not allow this method on the requested resource", {});
}

export function unsupportedMediaType(accepted: readonly string[]): ApiError {
  const message = `the body of the request was in an unknown format - accepted media types include: ${accepted.join(", ")}`;
  return new ApiError(415, "UnsupportedMediaType", message);
}

export function tooLarge(why: string): ApiError {
  return new ApiError(413, "RequestEntityTooLarge", `Request entity too large: ${why}`);
}

/** Throws when there are errors. `kind` is `ListOptions`, `PatchOptions` and so on. */
export function checkOptions(kind: string, findings: readonly (FieldError | false)[]): void {
  const errors = findings.filter((finding) => finding !== false);
  if (errors.length > 0) throw new InvalidError({ group: "meta.k8s.io", kind }, "", errors);
}
