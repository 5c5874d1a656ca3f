// Where in its kind's schema a field stands, and where else it could.
import { SCHEMAS, shortName, typeOf } from "../../../api/schema.ts";
import type { Schema } from "../../../api/schema-types.ts";
import { isJsonObject, type JsonPath, valueAt } from "../../../base/json.ts";
import type { Scene } from "../../plan/scene.ts";
import type { Mistake } from "../mistakes.ts";

const FURTHEST_DOWN = 4;

function inside(field: Schema | undefined, step: string | number): Schema | undefined {
  const { items, properties, additionalProperties } = field ? typeOf(field) : {};
  if (typeof step === "number") return items;
  if (properties) return Object.hasOwn(properties, step) ? properties[step] : undefined;
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

export function schemaAt({ resource }: Mistake, path: JsonPath, { cluster }: Scene): Schema | undefined {
  const root = resource && (cluster.api.catalog.of(resource).schema ?? SCHEMAS[resource.schema]);
  return path.reduce(inside, root);
}

export function fieldsOf(field: Schema | undefined): string[] {
  return Object.keys((field && typeOf(field).properties) ?? {});
}

export function isQuantity(field: Schema | undefined): boolean {
  return shortName(field?.$ref ?? "") === "Quantity";
}

/** Whether a value has roughly the shape that a field wants. */
function suits(field: Schema, value: unknown): boolean {
  const { items, properties, additionalProperties } = typeOf(field);
  if (Array.isArray(value)) return items !== undefined && value.every((item) => suits(items, item));
  if (!isJsonObject(value)) return value === null || !(items || properties || additionalProperties);
  return properties
    ? Object.keys(value).some((key) => key in properties) || Object.keys(value).length === 0
    : Boolean(additionalProperties);
}

/** Maps whose entries are often written one level too high. */
const HOMES_OF_ENTRIES = ["matchLabels", "labels", "requests", "limits", "hard", "nodeSelector"];

/** The nearest places where a field of this name and shape belongs. Making a parent counts as further than finding one. */
export function homesOf(mistake: Mistake, path: JsonPath, scene: Scene): JsonPath[] {
  const { json } = mistake.document;
  const [name = "", value] = [path.at(-1), valueAt(json, path)];
  const homes: { path: JsonPath; distance: number }[] = [];
  const descend = (from: JsonPath, field: Schema | undefined, distance: number, depth: number): void => {
    const home = fieldsOf(field).includes(`${name}`) ? inside(field, name) : undefined;
    if (home && suits(home, value)) homes.push({ path: [...from, name], distance });
    if (!field || depth >= FURTHEST_DOWN) return;
    const found = valueAt(json, from);
    const positions = Array.isArray(found) ? [...found.keys()] : [0];
    for (const step of typeOf(field).items ? positions : fieldsOf(field).filter((each) => each !== "status")) {
      const extra = typeof step === "number" ? 0.1 : valueAt(found, [step]) === undefined ? 2.5 : 1;
      descend([...from, step], inside(field, step), distance + extra, depth + 1);
    }
  };
  const parent = path.slice(0, -1);
  for (let length = parent.length; length >= 0; length--) {
    const from = parent.slice(0, length);
    descend(
      from,
      schemaAt(mistake, from, scene),
      parent.slice(length).filter((step) => typeof step === "string").length,
      0,
    );
  }
  if (typeof value !== "object") {
    for (const map of fieldsOf(schemaAt(mistake, parent, scene)).filter((each) => HOMES_OF_ENTRIES.includes(each))) {
      const isThere = valueAt(json, [...parent, map]) !== undefined;
      if (isThere || map === "matchLabels" || map === "requests")
        homes.push({ path: [...parent, map, name], distance: isThere ? 3 : 3.5 });
    }
  }
  const free = homes.filter((home) => valueAt(json, home.path) == null);
  const least = Math.min(...free.map(({ distance }) => distance));
  return free.filter(({ distance }) => distance === least).map((home) => home.path);
}
