// kubectl still reads OpenAPI v2, as protobuf, to check the items of a List; and helm 3 to check everything.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { mapValues } from "../../base/collections.ts";
import type { Kind } from "../../kinds/kind.ts";
import { type Definition, type Descriptions, definitionsOf, INFO } from "./definitions.ts";
import { pathsOf } from "./operations.ts";

export const OPENAPI_V2_PROTOBUF = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf";

export function openApiV2(kinds: readonly Kind[], descriptions: Descriptions) {
  const definitions = definitionsOf(kinds, descriptions, (name, siblings) => ({
    ...siblings,
    $ref: `#/definitions/${name}`,
  }));
  const custom = new Set(kinds.filter(({ schema }) => schema).map(({ resource }) => resource.group));
  const paths = pathsOf(
    kinds.map(({ resource }) => resource),
    ({ parameters }) => ({
      parameters: parameters.map((name) => ({ name, in: "query", type: "string" })),
      responses: { 200: { description: "OK" } },
    }),
  );
  return { swagger: "2.0", info: INFO, paths, definitions: mapValues(definitions, (each) => inV2(each, custom)) };
}

/**
 * Version 2 has no unions, and cannot say all that a custom schema can. Such a kind is published as any object, so
 * that no client refuses what the server would take.
 */
function inV2(definition: Definition, customGroups: ReadonlySet<string>): Definition {
  const { description, format, "x-kubernetes-group-version-kind": kinds } = definition;
  if (kinds?.some(({ group }) => customGroups.has(group))) {
    return { description, type: "object", "x-kubernetes-group-version-kind": kinds };
  }
  return "oneOf" in definition ? { description, type: "string", ...(format && { format }) } : definition;
}

/** Fields by number. Every one that is needed here is text or a message. */
type Message = readonly (readonly [number: number, value: string | Message | undefined])[];

/** The document in gnostic's `openapi.v2.Document` message. Of the paths, clients read only the patch operations. */
export function openApiV2Protobuf({ swagger, info, paths, definitions }: ReturnType<typeof openApiV2>): Uint8Array {
  const patches = Object.entries(paths).flatMap(([path, { patch }]) => (patch ? [[path, patch] as const] : []));
  const pathItems = named(2, patches, (patch) => {
    const parameters = patch.parameters.map(({ name }) => [8, nested([1, 2, 3, 4], name)] as const);
    return [[8, [...parameters, ...extensionsOf(13, patch)]]];
  });
  return encode([
    [1, swagger],
    [2, [...nested([1], info.title), ...nested([2], info.version)]],
    [8, pathItems],
    [9, named(1, Object.entries(definitions), schemaMessage)],
  ]);
}

function schemaMessage(schema: Definition): Message {
  const { $ref, format, description, required = [], additionalProperties: values, type, items, properties } = schema;
  return [
    [1, $ref],
    [2, format],
    [4, description],
    ...required.map((name) => [19, name] as const),
    [21, typeof values === "object" ? nested([1], schemaMessage(values)) : undefined],
    [22, type && nested([1], type)],
    [23, items && nested([1], schemaMessage(items))],
    [25, properties && named(1, Object.entries(properties), schemaMessage)],
    ...extensionsOf(31, schema),
  ];
}

/** An extension's value travels as YAML, of which JSON is a part. */
function extensionsOf(number: number, holder: object): Message {
  const extensions = Object.entries(holder).filter(([name]) => name.startsWith("x-"));
  return named(number, extensions, (value) => nested([2], JSON.stringify(value)));
}

/** A value inside messages that have one field each. */
function nested([number = 0, ...inner]: readonly number[], value: string | Message): Message {
  return [[number, inner.length > 0 ? nested(inner, value) : value]];
}

function named<T>(number: number, entries: readonly (readonly [string, T])[], messageOf: (of: T) => Message): Message {
  return entries.map(([name, value]) => [number, [...nested([1], name), ...nested([2], messageOf(value))]]);
}

function encode(message: Message): Uint8Array {
  const writer = new BinaryWriter();
  const write = (fields: Message): void => {
    for (const [number, value] of fields) {
      if (value === undefined) continue;
      writer.tag(number, WireType.LengthDelimited);
      if (typeof value === "string") writer.string(value);
      else {
        writer.fork();
        write(value);
        writer.join();
      }
    }
  };
  write(message);
  return writer.finish();
}
