import { distinct } from "../base/collections.ts";
import { describeFieldError, type FieldError, quoted } from "./field-error.ts";
import type { Status, StatusDetails } from "./generated/types.ts";
import type { Resource } from "./resource.ts";

/** A refusal by the API, in upstream's wording. Clients get it as a Status object. */
export class ApiError extends Error {
  override name = "ApiError";
  readonly code: number;
  readonly reason: string;
  readonly details: StatusDetails | undefined;

  constructor(code: number, reason: string, message: string, details?: StatusDetails) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.details = details;
  }

  toStatus(): Status {
    const { message, reason, details, code } = this;
    return { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", message, reason, details, code };
  }
}

/** An object that failed validation. */
export class InvalidError extends ApiError {
  readonly errors: readonly FieldError[];

  constructor({ group, kind }: Pick<Resource, "group" | "kind">, name: string, errors: readonly FieldError[]) {
    const causes = errors.map((error) => ({
      reason: error.type,
      message: describeFieldError(error),
      field: error.field,
    }));
    const all = aggregate(causes.map(({ field, message }) => `${field}: ${message}`));
    const message = `${group ? `${kind}.${group}` : kind} ${quoted(name)} is invalid: ${all}`;
    super(422, "Invalid", message, { name: name || undefined, group: group || undefined, kind, causes });
    this.errors = errors;
  }
}

/** Several messages as one, the way upstream joins them. */
export function aggregate(messages: readonly string[]): string {
  const all = distinct(messages);
  return all.length === 1 ? all.join("") : `[${all.join(", ")}]`;
}

export function detailsOf({ group, plural }: Resource, name: string): StatusDetails {
  return { name: name || undefined, group: group || undefined, kind: plural };
}

const named = (resource: Resource, name: string): string => (name ? `${resource.id} ${quoted(name)}` : resource.id);

export function notFound(resource: Resource, name: string): ApiError {
  return new ApiError(404, "NotFound", `${named(resource, name)} not found`, detailsOf(resource, name));
}

export function alreadyExists(resource: Resource, name: string, prefix = ""): ApiError {
  const message = `${prefix}${named(resource, name)} already exists`;
  return new ApiError(409, "AlreadyExists", message, detailsOf(resource, name));
}

export function conflict(resource: Resource, name: string, why: string): ApiError {
  const message = `Operation cannot be fulfilled on ${named(resource, name)}: ${why}`;
  return new ApiError(409, "Conflict", message, detailsOf(resource, name));
}

export function refused(resource: Resource, name: string, why: string): ApiError {
  return new ApiError(403, "Forbidden", `${named(resource, name)} is forbidden: ${why}`, detailsOf(resource, name));
}

export function badRequest(message: string): ApiError {
  return new ApiError(400, "BadRequest", message);
}

/** Runs a request, and returns the API's refusal instead of throwing it. */
export function attempt<Result>(request: () => Result): Result | ApiError {
  try {
    return request();
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}
