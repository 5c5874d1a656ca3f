// A kind can be served in a version other than the one that is stored.
import type { KubeObject } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import type { Kind } from "../kinds/kind.ts";

export const storedResourceOf = (kind: Kind): Resource => kind.storedAs?.resource ?? kind.resource;

export const fromStored = (kind: Kind, stored: KubeObject): KubeObject => kind.storedAs?.fromStored(stored) ?? stored;

export const toStored = (kind: Kind, served: KubeObject): KubeObject => kind.storedAs?.toStored(served) ?? served;
