import { type Decoded, decode } from "../api/decode.ts";
import type { KubeObject } from "../api/object.ts";
import type { Kind } from "../kinds/kind.ts";

/** Untrusted JSON as an object of a kind. Throws DecodeError. */
export function readObject<T extends KubeObject>(kind: Kind<T>, json: unknown): Decoded<T> {
  return kind.decode ? kind.decode(json) : decode(kind.resource.schema, json);
}
