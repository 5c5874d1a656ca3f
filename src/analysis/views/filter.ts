import type { Labels } from "../../api/object.ts";
import { matches } from "../../api/selector.ts";
import { parseLabelSelector } from "../../apiserver/parse-selector.ts";
import type { Filter, Some } from "./shapes.ts";

export const NO_FILTER: Filter = { search: "", namespace: "", labels: "" };

interface Named {
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly labels?: Labels | undefined;
}

export interface Sieve {
  isInNamespace(thing: Named): boolean;
  /** By its name and its labels. */
  isSought(thing: Named): boolean;
}

/** Throws ApiError for a selector that does not parse. */
export function sieveOf({ search, namespace, labels }: Filter): Sieve {
  const [part, selector] = [search.trim().toLowerCase(), parseLabelSelector(labels)];
  return {
    isInNamespace: (thing) => !namespace || thing.namespace === namespace,
    isSought: (thing) => (!part || thing.name.includes(part)) && matches(selector, thing.labels),
  };
}

export function firstOf<Item>(items: readonly Item[], most: number): Some<Item> {
  return { items: items.slice(0, most), total: items.length };
}
