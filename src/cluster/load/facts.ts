import { Nodes, PersistentVolumeClaims, PersistentVolumes, Pods } from "../../api/generated/resources.ts";
import type { KubeObject } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import { readObject } from "../../apiserver/read-object.ts";
import { valueAt } from "../../base/json.ts";
import type { ControlPlane } from "../control-plane.ts";
import type { Document } from "../document.ts";
import { type LoadOptions, nameOf, type Outcome, refusalFor } from "./outcome.ts";
import { siblingReader } from "./siblings.ts";

const VERBATIM: readonly Resource[] = [Nodes, PersistentVolumes, PersistentVolumeClaims];
const NO_WARNINGS: readonly string[] = [];

/** Whether a document tells what a cluster held, and not what somebody asks of one. */
export function isFact({ api, store }: ControlPlane, { json, source }: Document, options: LoadOptions): boolean {
  if (source.type === "cluster" || source.type === "snapshot") return true;
  const resource = api.catalog.named(json.apiVersion, json.kind)?.resource;
  const uid = valueAt(json.metadata, ["uid"]);
  // A node that only states its size is a description of one, which has yet to join.
  const state = resource === Nodes ? valueAt(json.status, ["conditions"]) : json.status;
  const isDumped = Boolean(uid) || hasContent(state);
  if (!resource || (isDumped && (resource === Pods || resource === Nodes))) return isDumped;
  // A dump of an object that the cluster has already is an edit of it.
  const existing = store.get(resource, nameOf(json, resource, options));
  if (existing && (!uid || uid === existing.metadata.uid)) return false;
  return isDumped || (options.verbatim === true && VERBATIM.includes(resource));
}

/** Generators leave behind statuses of nothing but zeros and empty fields. */
function hasContent(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(hasContent) : Boolean(value);
}

/** Makes the function that stores facts. Fields and kinds of other releases of Kubernetes are passed over. */
export function factRestorer({ api }: ControlPlane, options: LoadOptions): (document: Document) => Outcome {
  const readPod = siblingReader(api.catalog.of(Pods));
  return (document) => {
    const { json } = document;
    const kind = api.catalog.named(json.apiVersion, json.kind);
    if (!kind) return { type: "skipped", document };
    try {
      const read: KubeObject = kind.resource === Pods ? readPod(json) : readObject(kind, json).value;
      const { resource } = kind.storedAs ?? kind;
      const fact = kind.storedAs?.toStored(read) ?? read;
      const isPlaced = fact.metadata.namespace || !resource.namespaced;
      const placed = isPlaced ? fact : { ...fact, metadata: { ...fact.metadata, namespace: options.namespace } };
      const object = api.restore(resource, placed);
      return { type: "loaded", document, resource, object, before: undefined, isFact: true, warnings: NO_WARNINGS };
    } catch (error) {
      return refusalFor(error, document, kind.resource, options);
    }
  };
}
