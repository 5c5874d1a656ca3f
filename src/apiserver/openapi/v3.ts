import type { Resource } from "../../api/resource.ts";
import type { Kind } from "../../kinds/kind.ts";
import { groupsOf } from "../discovery.ts";
import { patchTypesOf } from "../patch/patch-types.ts";
import { type Descriptions, definitionNameOf, definitionsOf, INFO, type Refer } from "./definitions.ts";
import { type Operation, pathsOf } from "./operations.ts";

const pointerTo = (name: string) => ({ $ref: `#/components/schemas/${name}` });

/** In OpenAPI 3.0 a reference hides its siblings. */
const refer: Refer = (name, siblings) => ({ ...siblings, ...{ allOf: [pointerTo(name)] } });

/** What `/openapi/v3` answers: where each group version's document is. */
export function openApiIndex(resources: readonly Resource[]): unknown {
  const paths = groupsOf(resources).flatMap(({ versions }) => versions.map(({ path }) => path));
  return { paths: Object.fromEntries(paths.map((at) => [at.slice(1), { serverRelativeURL: `/openapi/v3${at}` }])) };
}

/** The document for the kinds of one group version. */
export function openApiV3(kinds: readonly Kind[], descriptions: Descriptions): unknown {
  const resources = kinds.map(({ resource }) => resource);
  const schemas = definitionsOf(kinds, descriptions, refer);
  return { openapi: "3.0.0", info: INFO, paths: pathsOf(resources, describe), components: { schemas } };
}

function describe({ method, action, parameters }: Operation, resource: Resource) {
  const object = { "application/json": { schema: pointerTo(definitionNameOf(resource)) } };
  const patches = Object.fromEntries(patchTypesOf(resource).map((type) => [type, { schema: { type: "object" } }]));
  const takesBody = method !== "get" && method !== "delete";
  return {
    parameters: parameters.map((name) => ({ name, in: "query", schema: { type: "string" } })),
    ...(takesBody && { requestBody: { content: method === "patch" ? patches : object, required: true } }),
    responses: { 200: { description: "OK", ...((takesBody || action === "get") && { content: object }) } },
  };
}
