import { type FieldError, required } from "../api/field-error.ts";
import type { KubeObject } from "../api/object.ts";
import type { Kind } from "./kind.ts";

export function validateMetadata<T extends KubeObject>(_kind: Kind<T>, object: T, _old: T | undefined): FieldError[] {
  return object.metadata.name ? [] : [required("metadata.name", "name or generateName is required")];
}
