// Finds what Kubernetes refuses before an expression ever runs. Where a type is not known, anything passes.
import { distinct } from "../../base/collections.ts";
import type { Schema } from "../schema-types.ts";
import { TYPE_NAMES } from "./evaluate.ts";
import { schemaOfField, unescapeField } from "./from-json.ts";
import { overloadsOf } from "./library/all.ts";
import type { Loop, Node } from "./parse.ts";
import { SourceError } from "./tokens.ts";
import {
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  DYN,
  INT,
  LIST,
  MAP,
  OPTIONAL,
  STRING,
  TIMESTAMP,
  TYPE,
  typeNameOf,
} from "./values.ts";

export interface StaticType {
  readonly name: string;
  /** Where the value comes straight from a custom resource. */
  readonly schema?: Schema | undefined;
}

export type Declarations = Readonly<Record<string, StaticType>>;

const BY_FORMAT: Readonly<Record<string, StaticType>> = {
  byte: BYTES,
  date: TIMESTAMP,
  "date-time": TIMESTAMP,
  duration: DURATION,
};
const BY_TYPE = { object: MAP, array: LIST, string: STRING, integer: INT, number: DOUBLE, boolean: BOOL } as const;
const SCALARS = [BOOL, INT, DOUBLE, STRING, BYTES, TIMESTAMP, DURATION].map(({ name }) => name);

export function typeOfSchema(schema: Schema | undefined): StaticType {
  if (!schema?.type) return DYN;
  const { name } = (schema.type === "string" && BY_FORMAT[schema.format ?? ""]) || BY_TYPE[schema.type] || DYN;
  return { name, schema };
}

/** Gives each node its type, and throws SourceError at the first that can have none. */
export class Checker {
  readonly types = new Map<Node, StaticType>();
  /** The declared variables that the expression reads. */
  readonly used = new Set<string>();

  check(node: Node, scope: Declarations): StaticType {
    const type = this.#typeOf(node, scope);
    this.types.set(node, type);
    return type;
  }

  #typeOf(node: Node, scope: Declarations): StaticType {
    const typeOf = (inner: Node): StaticType => this.check(inner, scope);
    switch (node.op) {
      case "literal":
        return { name: typeNameOf(node.value) };
      case "name":
        this.used.add(node.name);
        if (Object.hasOwn(scope, node.name)) return scope[node.name] ?? DYN;
        return TYPE_NAMES.includes(node.name) ? TYPE : undeclared(node.name, node.at);
      case "field":
      case "has": {
        const type = typeOfField(typeOf(node.target), node.name, node.at);
        return node.op === "has" ? BOOL : node.optional ? OPTIONAL : type;
      }
      case "index": {
        const [target] = [typeOf(node.target), typeOf(node.key)];
        return node.optional || target.name === OPTIONAL.name ? OPTIONAL : typeOfItem(target);
      }
      case "&&":
      case "||":
        for (const side of [node.left, node.right]) expectBool(typeOf(side), side.at);
        return BOOL;
      case "?":
        expectBool(typeOf(node.test), node.test.at);
        return common([typeOf(node.yes), typeOf(node.no)]);
      case "list":
      case "map":
        for (const { key, value } of node.entries) for (const part of key ? [key, value] : [value]) typeOf(part);
        return node.op === "list" ? LIST : MAP;
      case "call":
        return typeOfCall(node.name, node.args.map(typeOf), node.at);
      case "loop":
        return this.#typeOfLoop(node, typeOf(node.range), scope);
    }
  }

  #typeOfLoop(
    { macro, names: [first = "", second], filter, body }: Loop,
    range: StaticType,
    scope: Declarations,
  ): StaticType {
    const [key, item] = [range.name === LIST.name ? INT : DYN, typeOfItem(range)];
    const bound = second ? { [first]: key, [second]: item } : { [first]: range.name === LIST.name ? item : DYN };
    for (const part of filter ? [filter, body] : [body]) this.check(part, { ...scope, ...bound });
    if (/^(all|exists)/.test(macro)) return BOOL;
    if (macro.startsWith("opt")) return OPTIONAL;
    if (macro.startsWith("transformMap")) return MAP;
    return macro === "filter" && range.name === LIST.name ? range : LIST;
  }
}

function undeclared(name: string, at: number): never {
  throw new SourceError(`undeclared reference to '${name}' (in container '')`, at);
}

function expectBool({ name }: StaticType, at: number): void {
  if (name !== BOOL.name && name !== DYN.name) throw new SourceError(`expected type 'bool' but found '${name}'`, at);
}

function common(types: readonly StaticType[]): StaticType {
  const [name = DYN.name, ...others] = distinct(types.map((type) => type.name));
  return others.length > 0 ? DYN : { name };
}

function typeOfItem({ schema }: StaticType): StaticType {
  const values = schema?.additionalProperties;
  return typeOfSchema(schema?.items ?? (typeof values === "object" ? values : undefined));
}

function typeOfField({ name, schema }: StaticType, field: string, at: number): StaticType {
  if (SCALARS.includes(name)) throw new SourceError(`type '${name}' does not support field selection`, at);
  if (!schema) return name === OPTIONAL.name ? OPTIONAL : DYN;
  const found = schemaOfField(schema, field) ?? schemaOfField(schema, unescapeField(field));
  if (!found && !schema.additionalProperties) throw new SourceError(`undefined field '${field}'`, at);
  return typeOfSchema(found);
}

function typeOfCall(name: string, args: readonly StaticType[], at: number): StaticType {
  const [overloads, shown, names] = [overloadsOf(name), name.replace(/^\./, ""), args.map((type) => type.name)];
  if (overloads.length === 0) undeclared(shown, at);
  const fitting = overloads.filter(
    ({ params }) =>
      params.length === args.length &&
      params.every((param, place) => [param.name, names[place]].includes(DYN.name) || param.name === names[place]),
  );
  const neverEqual = /^_[=!]=_$/.test(name) && names[0] !== names[1] && names.every((each) => SCALARS.includes(each));
  if (fitting.length > 0 && !neverEqual) return common(fitting.map(({ result }) => result));
  const signature = name.startsWith(".") ? `${names[0]}.(${names.slice(1).join(", ")})` : `(${names.join(", ")})`;
  throw new SourceError(`found no matching overload for '${shown}' applied to '${signature}'`, at);
}
