// Rewrites src/api/generated from a real cluster: `npm run schema -- PATH/TO/kube-apiserver`.
// kubectl must point at a cluster that runs that same binary. Only facts are kept: no descriptions.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import type { Schema, ServedResource } from "../../src/api/schema-types.ts";
import { printResources, printTypes } from "./print.ts";
import { messagesIn } from "./protobuf-descriptors.ts";

const messages = messagesIn(readFileSync(process.argv[2] ?? "kube-apiserver"));
const fetchJson = (path: string) =>
  JSON.parse(execFileSync("kubectl", ["get", "--raw", path], { encoding: "utf8", maxBuffer: 1e8 }));

type Published = Schema & { description?: string; allOf?: Schema[] };

function factsOf({ description: _, allOf, ...published }: Published): Schema {
  const schema = { ...published, ...allOf?.[0] };
  if (schema.$ref) schema.$ref = schema.$ref.replace("#/components/schemas/", "");
  if (schema.items) schema.items = factsOf(schema.items);
  if (typeof schema.additionalProperties === "object") {
    schema.additionalProperties = factsOf(schema.additionalProperties);
  }
  if (schema.properties) {
    const fields = Object.entries(schema.properties);
    schema.properties = Object.fromEntries(fields.map(([name, field]) => [name, factsOf(field)]));
  }
  return schema;
}

/** Numbers the fields. A message field with no JSON name is a struct that Go inlines: its number leads the path. */
function addWireFacts(properties: Record<string, Schema>, message: string, path: number[] = []): void {
  const names = Object.keys(properties);
  for (const field of messages.get(message) ?? []) {
    const name = names.find((each) => each.replace(/[$-]/g, "").toLowerCase() === field.name.toLowerCase());
    const numbers = [...path, field.number];
    if (name) properties[name] = { ...properties[name], proto: numbers, ...(field.byValue && { byValue: true }) };
    else if (field.message && path.length < 2) addWireFacts(properties, field.message, numbers);
  }
}

/** The names that Go has for the types of a struct's fields, where the schema does not tell them. Type errors quote them. */
function goTypesOf(name: string, { properties = {} }: Schema): [string, string][] {
  return (messages.get(name) ?? []).flatMap(({ name: field, goType }) => {
    if (!goType || !properties[field]) return [];
    return [
      [
        `${name}.${field}`.replace(/^io\.k8s\./, ""),
        goType.includes(".") ? goType.replace(/.*\//, "") : `${name.split(".").at(-2)}.${goType}`,
      ],
    ];
  });
}

function resourcesOf(path: string): ServedResource[] {
  const { groupVersion, resources } = fetchJson(path);
  const [version, group = ""] = groupVersion.split("/").reverse();
  const listed: (ServedResource & { name: string; singularName: string })[] = resources;
  return listed
    .filter(({ name }) => !name.includes("/"))
    .map(({ name, singularName, kind, namespaced, verbs, shortNames = [], categories = [] }) => ({
      ...{ group, version, kind, plural: name, singular: singularName, namespaced, verbs, shortNames, categories },
      subresources: listed
        .filter((each) => each.name.startsWith(`${name}/`))
        .map((each) => ({
          name: each.name.slice(name.length + 1),
          ...{ group: each.group ?? group, version: each.version ?? version, kind: each.kind, verbs: each.verbs },
        })),
    }));
}

const types: Record<string, Schema> = {};
const resources: ServedResource[] = [];
for (const path of Object.keys(fetchJson("/openapi/v3").paths).filter((each) => /^apis?\/(.*\/)?v\d+$/.test(each))) {
  resources.push(...resourcesOf(`/${path}`));
  for (const [name, published] of Object.entries<Published>(fetchJson(`/openapi/v3/${path}`).components.schemas)) {
    const schema = factsOf(published);
    if (schema.properties) addWireFacts(schema.properties, name);
    types[name] = schema;
  }
}

const sorted = Object.entries(types).sort(([a], [b]) => (a < b ? -1 : 1));
const lines = sorted.map(([name, schema]) => `${JSON.stringify(name)}:${JSON.stringify(schema)}`);
writeFileSync("src/api/generated/schemas.json", `{\n${lines.join(",\n")}\n}\n`);
const goTypes = Object.fromEntries(sorted.flatMap(([name, schema]) => goTypesOf(name, schema)));
writeFileSync("src/api/generated/go-types.json", `${JSON.stringify(goTypes, undefined, 1)}\n`);
writeFileSync("src/api/generated/types.ts", printTypes(new Map(sorted), resources));
writeFileSync("src/api/generated/resources.ts", printResources(new Map(sorted), resources));
