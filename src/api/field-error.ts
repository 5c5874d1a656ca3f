/** One thing wrong with one field. `findings` and the API's message both derive from it. */
export interface FieldError {
  readonly type: keyof typeof WORDING;
  /** As the API server writes it: `spec.containers[0].name`, `metadata.labels[app]`. */
  readonly field: string;
  readonly value?: unknown;
  readonly detail?: string | undefined;
}

const WORDING = {
  FieldValueInvalid: "Invalid value",
  FieldValueTypeInvalid: "Invalid value",
  FieldValueRequired: "Required value",
  FieldValueForbidden: "Forbidden",
  FieldValueDuplicate: "Duplicate value",
  FieldValueNotFound: "Not found",
  FieldValueNotSupported: "Unsupported value",
  FieldValueTooLong: "Too long",
  FieldValueTooMany: "Too many",
  InternalError: "Internal error",
} as const;

export function invalid(field: string, value: unknown, detail: string): FieldError {
  return { type: "FieldValueInvalid", field, value: value ?? null, detail };
}

export function required(field: string, detail?: string): FieldError {
  return { type: "FieldValueRequired", field, detail };
}

export function forbidden(field: string, detail: string): FieldError {
  return { type: "FieldValueForbidden", field, detail };
}

export function duplicate(field: string, value: unknown): FieldError {
  return { type: "FieldValueDuplicate", field, value };
}

export function unsupported(field: string, value: unknown, supported: readonly string[]): FieldError {
  const detail = `supported values: ${supported.map((each) => JSON.stringify(each)).join(", ")}`;
  return { type: "FieldValueNotSupported", field, value, detail };
}

/** The error without its field: `Invalid value: "x": must be …`. */
export function describeFieldError({ type, value, detail }: FieldError): string {
  return [WORDING[type], value === undefined ? "" : JSON.stringify(value), detail].filter(Boolean).join(": ");
}
