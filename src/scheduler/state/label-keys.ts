// Pods and selectors meet under index keys: a selector can only match a pod with which it shares one.
import type { Labels } from "../../api/object.ts";
import type { Requirement, Selector } from "../../api/selector.ts";
import { distinct } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";

const ANY_POD = "*";
const NO_LABELS: Labels = {};

const keysOf = memoize((labels: Labels) => [ANY_POD, ...Object.entries(labels).map((label) => label.join("="))]);

export function keysOfLabels(labels: Labels = NO_LABELS): readonly string[] {
  return keysOf(labels);
}

const keysOfRequirement = ({ key, values = [] }: Requirement): string[] =>
  distinct(values).map((value) => `${key}=${value}`);

/** Lists of keys, narrowest last by a guess. Each pod that the selector matches has exactly one key of each list. */
export const anchorsOf: (selector: Selector) => readonly (readonly string[])[] = memoize((selector) => [
  [ANY_POD],
  ...selector.filter(({ operator }) => operator === "In").map(keysOfRequirement),
]);

export function anchorOf(selector: Selector): readonly string[] {
  return anchorsOf(selector).at(-1) ?? [];
}
