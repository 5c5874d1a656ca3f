import { compareText } from "../../base/collections.ts";
import { isJsonObject } from "../../base/json.ts";
import { formatStep } from "./field-set.ts";
import { SHAPELESS, type Shape } from "./shape.ts";

/** Why a configuration cannot be merged: wrong types, unknown fields, and items that cannot be told apart. */
export function faultsInConfig(shape: Shape, value: unknown, path = ""): string[] {
  if (value === null || shape === SHAPELESS) return [];
  const expected = mismatchOf(shape, value);
  if (expected) return [`${path}: expected ${expected}`];
  if (shape.splitsItems(value)) return faultsInItems(shape, value, path);
  if (Array.isArray(value)) return value.flatMap((item, at) => faultsInConfig(shape.item, item, `${path}[${at}]`));
  if (!isJsonObject(value)) return [];
  const faults: string[] = [];
  for (const name of Object.keys(value).sort(compareText)) {
    const inner = shape.field(name).shape;
    if (!inner) return [...faults, `${path}.${name}: field not declared in schema`];
    faults.push(...faultsInConfig(inner, value[name], `${path}.${name}`));
  }
  return faults;
}

function faultsInItems(shape: Shape, items: readonly unknown[], path: string): string[] {
  const seen = new Set<string>();
  return items.flatMap((item, at) => {
    const step = shape.stepOf(item);
    const element = `${path}: element ${at}: associative list`;
    if (shape.keys && !isJsonObject(item)) {
      return [`${element} with keys may not have ${item === null ? "a null element" : "non-map elements"}`];
    }
    if (step === "k:{}") {
      const keys = `[${shape.keys?.map((key) => JSON.stringify(key)).join(" ")}]`;
      const why = `omits all key fields ${keys} (and doesn't have default values for any key fields)`;
      return [`${element} with keys has an element that ${why}`];
    }
    const repeated = seen.has(step) ? [`${path}: duplicate entries for key ${formatStep(step)}`] : [];
    seen.add(step);
    return [...repeated, ...faultsInConfig(shape.item, item, path + formatStep(step))];
  });
}

function mismatchOf({ type }: Shape, value: unknown): string | undefined {
  switch (type) {
    case "object":
      return isJsonObject(value) ? undefined : `map, got &{${printed(value)}}`;
    case "array":
      return Array.isArray(value) ? undefined : `list, got &{${printed(value)}}`;
    case "boolean":
      return typeof value === "boolean" ? undefined : `boolean, got &{${printed(value)}}`;
    case "string":
      return typeof value === "string" ? undefined : `string, got &value.valueUnstructured{Value:${printed(value)}}`;
    case "integer":
    case "number":
      return typeof value === "number" ? undefined : `numeric (int or float), got ${goTypeOf(value)}`;
    default:
      return undefined;
  }
}

function goTypeOf(value: unknown): string {
  if (Array.isArray(value)) return "[]interface {}";
  return isJsonObject(value) ? "map[string]interface {}" : typeof value === "boolean" ? "bool" : "string";
}

function printed(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(printed).join(" ")}]`;
  if (!isJsonObject(value)) return `${value}`;
  const entries = Object.keys(value).sort(compareText);
  return `map[${entries.map((key) => `${key}:${printed(value[key])}`).join(" ")}]`;
}
