import { type KubeObject, keyOf, type Name } from "../../api/object.ts";
import type { ObjectId } from "../findings/finding.ts";

export function idOf(kind: string, name: Name): ObjectId {
  return `${kind}/${keyOf(name)}`;
}

export function idOfObject({ kind, metadata }: KubeObject): ObjectId {
  return idOf(kind, metadata);
}

/** As a sentence names it: `Deployment shop/web`. */
export function titleOf(id: ObjectId): string {
  return id.replace("/", " ");
}
