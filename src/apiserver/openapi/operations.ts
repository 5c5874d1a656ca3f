import type { Resource } from "../../api/resource.ts";

/** What both versions of OpenAPI say of one method on one path. */
export interface Operation {
  readonly path: string;
  readonly method: string;
  readonly action: string;
  /** The names of its query parameters. kubectl looks here before it relies on the server to check fields. */
  readonly parameters: readonly string[];
}

const WRITE = ["dryRun", "fieldManager", "fieldValidation"];
const SELECT = ["labelSelector", "fieldSelector"];
const DELETE = ["dryRun", "gracePeriodSeconds", "propagationPolicy"];
const LIST = [...SELECT, "limit", "continue", "resourceVersion", "watch"];

const BY_VERB: Readonly<Record<string, Operation>> = {
  list: { path: "", method: "get", action: "list", parameters: LIST },
  create: { path: "", method: "post", action: "post", parameters: WRITE },
  deletecollection: { path: "", method: "delete", action: "deletecollection", parameters: [...SELECT, ...DELETE] },
  get: { path: "/{name}", method: "get", action: "get", parameters: [] },
  update: { path: "/{name}", method: "put", action: "put", parameters: WRITE },
  patch: { path: "/{name}", method: "patch", action: "patch", parameters: [...WRITE, "force"] },
  delete: { path: "/{name}", method: "delete", action: "delete", parameters: DELETE },
};

/** The `paths` of a document, with each operation's own part from `describe`. */
export function pathsOf<Described>(
  resources: readonly Resource[],
  describe: (operation: Operation, resource: Resource) => Described,
) {
  const paths: Record<string, Record<string, Described>> = {};
  for (const resource of resources) {
    const { group, version, kind, apiVersion, plural, namespaced } = resource;
    const collection = `/${group ? "apis" : "api"}/${apiVersion}${namespaced ? "/namespaces/{namespace}" : ""}/${plural}`;
    for (const operation of resource.verbs.flatMap((verb) => BY_VERB[verb] ?? [])) {
      const path = collection + operation.path;
      paths[path] = {
        ...paths[path],
        [operation.method]: {
          ...describe(operation, resource),
          "x-kubernetes-action": operation.action,
          "x-kubernetes-group-version-kind": { group, version, kind },
        },
      };
    }
  }
  return paths;
}
