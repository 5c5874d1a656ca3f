import type { CustomResourceColumnDefinition } from "../../api/generated/types.ts";
import type { KubeObject } from "../../api/object.ts";
import { canonicalJson } from "../../base/json.ts";
import { ageSince, NAME } from "../columns.ts";
import type { Column } from "../kind.ts";
import { jsonPath } from "./json-path.ts";

type Cell = ReturnType<Column<KubeObject>["cell"]>;

/** A value of the wrong type leaves its cell empty. */
const CELLS = {
  boolean: (value: unknown): Cell => (typeof value === "boolean" ? value : null),
  date: (value: unknown, now: number): Cell =>
    typeof value !== "string"
      ? null
      : /^\d{4}-.*T/.test(value) && Date.parse(value)
        ? ageSince(value, now)
        : "<invalid>",
  integer: (value: unknown): Cell => (typeof value === "number" ? Math.trunc(value) : null),
  number: (value: unknown): Cell => (typeof value === "number" ? value : null),
  string: (value: unknown): Cell => (typeof value === "string" ? value : canonicalJson(value)),
};

export const COLUMN_TYPES = Object.keys(CELLS) as (keyof typeof CELLS)[];

const AGE_ALONE: readonly CustomResourceColumnDefinition[] = [
  { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
];

export function columnsOf(definitions = AGE_ALONE): Column<KubeObject>[] {
  return [NAME, ...definitions.map(columnOf)];
}

function columnOf(definition: CustomResourceColumnDefinition): Column<KubeObject> {
  const { name, format = "", priority = 0 } = definition;
  const type = COLUMN_TYPES.find((known) => known === definition.type) ?? "string";
  const find = jsonPath(definition.jsonPath);
  return {
    name,
    type,
    format,
    wide: priority > 0,
    cell(object, now) {
      const [value = null] = find(object);
      return value === null ? null : CELLS[type](value, now);
    },
  };
}
