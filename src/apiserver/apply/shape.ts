// What a schema says about merging: which values have parts that managers own one by one, and how a part is named.
import { shortName, typeOf } from "../../api/schema.ts";
import type { Schema } from "../../api/schema-types.ts";
import { canonicalJson, isJsonObject } from "../../base/json.ts";
import { memoize } from "../../base/memoize.ts";
import { OBJECT_META } from "../../kinds/custom/schema.ts";
import type { Kind } from "../../kinds/kind.ts";

export interface Field {
  /** The field's step in a field set. */
  readonly step: string;
  /** Absent when the schema allows no such field. */
  readonly shape: Shape | undefined;
  /** A struct's field, as against a map's key. */
  readonly declared: boolean;
}

const IDENTITY: Record<string, Schema> = {
  apiVersion: { type: "string" },
  kind: { type: "string" },
  metadata: { $ref: OBJECT_META },
};

export class Shape {
  /** Absent where any type will do. */
  readonly type: Schema["type"];
  readonly #schema: Schema;
  readonly #properties: Readonly<Record<string, Schema>>;
  readonly #fields = new Map<string, Field>();
  readonly #isAtomic: boolean;
  /** The names of the fields that identify an item of a keyed list, sorted. */
  readonly keys: readonly string[] | undefined;

  constructor(field: Schema) {
    const schema = { ...typeOf(field), ...field };
    const takesAnyScalar = ["Quantity", "IntOrString"].includes(shortName(field.$ref ?? ""));
    this.type = takesAnyScalar ? undefined : schema.type;
    this.#schema = schema;
    this.#properties = { ...schema.properties, ...(schema["x-kubernetes-embedded-resource"] && IDENTITY) };
    this.#isAtomic = schema.items
      ? (schema["x-kubernetes-list-type"] ?? "atomic") === "atomic"
      : schema["x-kubernetes-map-type"] === "atomic";
    this.keys = schema["x-kubernetes-list-map-keys"]?.toSorted();
  }

  /** Whether a value's fields are owned one by one. */
  splitsFields(value: unknown): value is Readonly<Record<string, unknown>> {
    return !this.#isAtomic && isJsonObject(value);
  }

  /** Whether a value's items are owned one by one. */
  splitsItems(value: unknown): value is readonly unknown[] {
    return !this.#isAtomic && this.type === "array" && Array.isArray(value);
  }

  get item(): Shape {
    return shapeOf(this.#schema.items ?? ANYTHING);
  }

  field(name: string): Field {
    const known = this.#fields.get(name);
    if (known) return known;
    const declared = Object.hasOwn(this.#properties, name) ? this.#properties[name] : undefined;
    const schema = declared ?? this.#schemaOfOthers();
    const field = { step: `f:${name}`, shape: schema && shapeOf(schema), declared: declared !== undefined };
    if (declared) this.#fields.set(name, field);
    return field;
  }

  /** An item's step in a field set. A key that it leaves out counts with its default. */
  stepOf(item: unknown): string {
    if (!this.keys || !isJsonObject(item)) return `v:${canonicalJson(item)}`;
    const { item: shape } = this;
    const identity: Record<string, unknown> = {};
    for (const key of this.keys) identity[key] = item[key] ?? shape.#properties[key]?.default;
    return `k:${JSON.stringify(identity)}`;
  }

  #schemaOfOthers(): Schema | undefined {
    const { additionalProperties, properties, "x-kubernetes-preserve-unknown-fields": preserves } = this.#schema;
    if (typeof additionalProperties === "object") return additionalProperties;
    return preserves || additionalProperties || !properties ? ANYTHING : undefined;
  }
}

const ANYTHING: Schema = {};

const shapeOf = memoize((schema: Schema) => new Shape(schema));

export const SHAPELESS: Shape = shapeOf(ANYTHING);

export const shapeOfKind: (kind: Pick<Kind, "resource" | "schema">) => Shape = memoize(({ schema, resource }) =>
  shapeOf(schema ? { ...schema, "x-kubernetes-embedded-resource": true } : { $ref: resource.schema }),
);
