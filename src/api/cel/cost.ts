// What an expression costs on the largest object that its schema allows. Kubernetes refuses a rule that could cost too
// much. Where this cannot tell a size it assumes none, so it never refuses a rule that Kubernetes takes.
import { sumOf } from "../../base/collections.ts";
import { LIMITS } from "../../base/limits.ts";
import type { JSONSchemaProps } from "../generated/types.ts";
import type { Schema } from "../schema-types.ts";
import type { Node } from "./parse.ts";
import type { Program } from "./program.ts";

type Bounded = Schema & Pick<JSONSchemaProps, "maxLength" | "maxItems" | "maxProperties">;

const ROOM = LIMITS.requestBytes - '""'.length;
const BYTES_IN_A_CHARACTER = 4;
const SHORTEST_FORMATTED: Readonly<Record<string, number>> = { duration: 3, date: 12, "date-time": 21 };

/** The fewest bytes of JSON that a value takes. */
export function shortestJson({ type, format = "", required = [], properties = {} }: Schema): number {
  if (type === "string") return SHORTEST_FORMATTED[format] ?? 2;
  if (type !== "object") return type === "boolean" ? 4 : type === "array" ? 2 : 1;
  const needed = Object.entries(properties).filter(
    ([name, field]) => required.includes(name) && field.default === undefined,
  );
  return 2 + sumOf(needed, ([name, field]) => `"${name}":,`.length + shortestJson(field));
}

function largestSize({
  type,
  format = "",
  items,
  additionalProperties: values,
  enum: choices,
  maxLength,
  maxItems,
  maxProperties,
}: Bounded): number {
  if (items) return maxItems ?? Math.floor(ROOM / (shortestJson(items) + 1));
  if (typeof values === "object") return maxProperties ?? Math.floor(ROOM / (shortestJson(values) + 6));
  if (type !== "string" || SHORTEST_FORMATTED[format]) return type === "object" ? 0 : 1;
  if (maxLength !== undefined) return maxLength * (format === "byte" ? 1 : BYTES_IN_A_CHARACTER);
  return choices ? Math.max(0, ...choices.map((choice) => `${choice}`.length)) : ROOM;
}

const traversal = (size: number): number => Math.ceil(size / 10);

/** What a function costs, given the sizes of its first two arguments. The others count as one step. */
function costOfCall(name: string, first: number, second: number, isOnList: boolean): number {
  if (/^_([=!]=|[<>]=?)_$/.test(name)) return traversal(Math.min(first, second));
  if (/^\.?(matches|find|findAll)$/.test(name)) return traversal(first + 1) * Math.ceil(second / 4);
  if (/^\.(startsWith|endsWith)$/.test(name)) return traversal(second);
  if (/^\.(replace|split)$/.test(name)) return traversal(2 * first);
  if (/^\.(isSorted|sum|min|max|indexOf|lastIndexOf)$/.test(name)) return isOnList ? first : traversal(first);
  if (/^(\.(lowerAscii|upperAscii|substring|trim)|url|ip|isIP|cidr|isCIDR|quantity|isQuantity)$/.test(name))
    return traversal(first);
  if (name === ".contains") return traversal(first) * traversal(second);
  if (name === "@in") return isOnList ? second : 1;
  return name === "_+_" && !isOnList ? traversal(first + second) : 1;
}

export function worstCost({ tree, types }: Program): number {
  const sizeOf = (node: Node | undefined): number => {
    if (node?.op === "literal") return typeof node.value === "string" ? node.value.length : 1;
    if (node?.op === "list") return node.entries.length;
    const schema = node && types.get(node)?.schema;
    return schema ? largestSize(schema) : 1;
  };
  const costOf = (node: Node): number => {
    switch (node.op) {
      case "literal":
        return 0;
      case "name":
        return 1;
      case "has":
        return costOf(node.target);
      case "field":
      case "index":
        return 1 + costOf(node.target);
      case "&&":
      case "||":
        return costOf(node.left) + costOf(node.right);
      case "?":
        return costOf(node.test) + Math.max(costOf(node.yes), costOf(node.no));
      case "list":
      case "map":
        return 10 + sumOf(node.entries, ({ value }) => costOf(value));
      case "call": {
        const [first, second] = node.args;
        const subject = node.name === "@in" ? second : first;
        const isOnList = subject !== undefined && types.get(subject)?.name === "list";
        return sumOf(node.args, costOf) + costOfCall(node.name, sizeOf(first), sizeOf(second), isOnList);
      }
      case "loop": {
        const eachPass = node.macro === "all" ? 3 : node.macro === "exists" ? 4 : 2;
        return costOf(node.range) + 1 + sizeOf(node.range) * (eachPass + costOf(node.body));
      }
    }
  };
  return costOf(tree);
}
