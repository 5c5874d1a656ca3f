import { BUILT_IN_RESOURCES } from "../api/generated/resources.ts";
import type { Kind } from "./kind.ts";

/** The kinds that have rules of their own. */
const DESCRIBED: readonly Kind[] = [];

/** Every other built-in kind is stored and served from its schema alone. */
export const BUILT_IN_KINDS: readonly Kind[] = BUILT_IN_RESOURCES.map(
  (resource) => DESCRIBED.find((kind) => kind.resource === resource) ?? { resource },
);
