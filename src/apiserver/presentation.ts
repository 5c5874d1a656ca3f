// The forms in which a client can ask for objects: whole, as metadata only, or as the rows of a table.
import { ApiError, badRequest } from "../api/errors.ts";
import type { ListMeta, ObjectMeta } from "../api/generated/types.ts";
import type { KubeObject } from "../api/object.ts";
import type { Clock } from "../base/clock.ts";
import { NAME } from "../kinds/columns.ts";
import type { Column, Kind } from "../kinds/kind.ts";
import type { Query } from "./request-info.ts";

const META = "meta.k8s.io";
const MEDIA_TYPES = ["application/json", "application/yaml", "application/vnd.kubernetes.protobuf"];
const READABLE = new Set([...MEDIA_TYPES, "application/*", "*/*"]);

const DEFAULT_COLUMNS: readonly Column<KubeObject>[] = [
  NAME,
  { name: "Created At", type: "date", cell: ({ metadata }) => metadata.creationTimestamp },
];

export interface Presentation {
  /** Equal for presentations that give the same text. */
  readonly key: string;
  readonly isYaml: boolean;
  /** The field of a list that holds its items. */
  readonly itemsField: string;
  one(object: KubeObject): unknown;
  item(object: KubeObject): unknown;
  /** A list without its items. */
  listHead(metadata: ListMeta): object;
  bookmark(metadata: ObjectMeta): unknown;
}

/** Takes the first form in the Accept header that Berth has. Clients that prefer protobuf get JSON, and read it. */
export function presentationOf(kind: Kind, accept: string | undefined, query: Query, clock: Clock): Presentation {
  for (const offer of (accept || "*/*").split(",")) {
    const [type = "", ...pairs] = offer.split(";").map((part) => part.trim());
    if (!READABLE.has(type)) continue;
    const { as = "", g, v } = Object.fromEntries(pairs.map((pair) => pair.split("=")));
    const include = as === "Table" ? query.get("includeObject") || "Metadata" : "";
    const common = { key: `${kind.resource.apiVersion} ${as} ${v} ${include}`, isYaml: type === "application/yaml" };
    if (!as) return { ...common, ...whole(kind) };
    if (g !== META || (v !== "v1" && v !== "v1beta1")) continue;
    if (as === "Table") return { ...common, ...table(kind, `${META}/${v}`, include, clock) };
    if (as.startsWith("PartialObjectMetadata")) return { ...common, ...partial(`${META}/${v}`) };
  }
  const message = `406: Not Acceptable\n\nAvailable representations: ${MEDIA_TYPES.join(", ")}`;
  throw new ApiError(406, "NotAcceptable", message, {});
}

type Form = Omit<Presentation, "key" | "isYaml">;

function whole({ resource: { kind, apiVersion, schema }, listKind = `${kind}List` }: Kind): Form {
  return {
    itemsField: "items",
    one: (object) => object,
    // The items of a built-in list do not repeat their type.
    item: (object) => (schema ? { ...object, kind: undefined, apiVersion: undefined } : object),
    listHead: (metadata) => ({ kind: listKind, apiVersion, metadata }),
    bookmark: (metadata) => ({ kind, apiVersion, metadata }),
  };
}

function partial(apiVersion: string): Form {
  const bookmark = (metadata: ObjectMeta) => ({ kind: "PartialObjectMetadata", apiVersion, metadata });
  const one = ({ metadata }: KubeObject) => bookmark(metadata);
  const listHead = (metadata: ListMeta) => ({ kind: "PartialObjectMetadataList", apiVersion, metadata });
  return { itemsField: "items", one, item: one, listHead, bookmark };
}

function table({ columns = DEFAULT_COLUMNS }: Kind, apiVersion: string, include: string, clock: Clock): Form {
  if (!["None", "Metadata", "Object"].includes(include)) {
    const why = `includeObject: Invalid value: ${JSON.stringify(include)}: must be 'Metadata', 'Object', 'None', or empty`;
    throw badRequest(`Unable to convert to Table as requested: ${why}`);
  }
  const columnDefinitions = columns.map(({ name, type = "string", format = "", wide }) => {
    return { name, type, format, description: "", priority: wide ? 1 : 0 };
  });
  const metadataOf = partial(apiVersion).one;
  const listHead = (metadata: ListMeta) => ({ kind: "Table", apiVersion, metadata, columnDefinitions });
  const item = (object: KubeObject) => ({
    cells: columns.map((column) => column.cell(object, clock.now)),
    object: include === "Object" ? object : include === "None" ? null : metadataOf(object),
  });
  return {
    itemsField: "rows",
    one: (object) => ({ ...listHead({ resourceVersion: object.metadata.resourceVersion }), rows: [item(object)] }),
    item,
    listHead,
    bookmark: ({ resourceVersion }) => ({ ...listHead({ resourceVersion }), rows: [] }),
  };
}
