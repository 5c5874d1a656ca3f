// kubectl's move from client-side to server-side apply: what it applied before is its own, whoever is listed for it.
import { type KubeObject, withMetadata } from "../../api/object.ts";
import { canonicalJson, isJsonObject, type JsonObject } from "../../base/json.ts";
import { statedFields, writtenFields } from "./changes.ts";
import { difference, type FieldSet } from "./field-set.ts";
import type { Writer } from "./managers.ts";
import type { Shape } from "./shape.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const lastAppliedBy = ({ manager }: Writer, { metadata }: KubeObject): string | undefined =>
  manager === "kubectl" ? metadata.annotations?.[LAST_APPLIED] : undefined;

/** The fields that kubectl applied on the client's side, and that nobody has changed since. */
export function inheritedFields(shape: Shape, live: KubeObject, writer: Writer): FieldSet | undefined {
  const text = lastAppliedBy(writer, live);
  const applied = text ? parsed(text) : undefined;
  return applied && difference(statedFields(shape, applied), writtenFields(shape, live, applied));
}

/** Keeps the annotation true, so that a later client-side apply works. */
export function withLastApplied<T extends KubeObject>(object: T, config: JsonObject, writer: Writer): T {
  if (!lastAppliedBy(writer, object)) return object;
  const metadata = isJsonObject(config.metadata) ? config.metadata : {};
  const { [LAST_APPLIED]: _, ...others } = isJsonObject(metadata.annotations) ? metadata.annotations : {};
  const annotations = Object.keys(others).length > 0 ? others : undefined;
  const text = `${canonicalJson({ ...config, metadata: { ...metadata, annotations } })}\n`;
  return withMetadata(object, { annotations: { ...object.metadata.annotations, [LAST_APPLIED]: text } });
}

function parsed(annotation: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(annotation);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
