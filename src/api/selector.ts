import { compareText } from "../base/collections.ts";
import { memoize } from "../base/memoize.ts";
import type { LabelSelector } from "./generated/types.ts";
import type { Labels } from "./object.ts";

/** The operator is In, NotIn, Exists, DoesNotExist, Gt or Lt. With any other, the requirement matches nothing. */
export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[] | undefined;
}

/** Requirements that must all hold. */
export type Selector = readonly Requirement[];

export const EVERYTHING: Selector = [];
export const NOTHING: Selector = [{ key: "", operator: "In", values: [] }];

/** Safe for keys such as `constructor`, which every object inherits. */
export function labelValue(labels: Labels | undefined, key: string): string | undefined {
  const value = labels?.[key];
  return typeof value === "string" ? value : undefined;
}

/** Whether a label's value, or its absence, meets a requirement. */
export function meets({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case "In":
      return value !== undefined && (values?.includes(value) ?? false);
    case "NotIn":
      return value === undefined || !values?.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
    case "Lt": {
      const [found, bound] = [integerIn(value), integerIn(values?.[0])];
      return found !== undefined && bound !== undefined && (operator === "Gt" ? found > bound : found < bound);
    }
    default:
      return false;
  }
}

/** The 64-bit integer that a label value spells, if it does. */
export function integerIn(text: string | undefined): bigint | undefined {
  if (text === undefined || !/^[-+]?\d+$/.test(text)) return undefined;
  const integer = BigInt(text);
  return BigInt.asIntN(64, integer) === integer ? integer : undefined;
}

export function matches(selector: Selector, labels: Labels | undefined): boolean {
  for (const requirement of selector) if (!meets(requirement, labelValue(labels, requirement.key))) return false;
  return true;
}

/** The selector of a Service or of `nodeSelector`: each label must be there with that value. */
export const selectorOfLabels: (labels: Labels) => Selector = memoize((labels) =>
  Object.entries(labels).map(([key, value]) => ({ key, operator: "In", values: [value] })),
);

const compile = memoize(
  ({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Selector => [
    ...selectorOfLabels(matchLabels),
    ...matchExpressions,
  ],
);

/** An absent label selector matches nothing; an empty one, everything. */
export function selectorOf(selector: LabelSelector | undefined): Selector {
  return selector ? compile(selector) : NOTHING;
}

/** As kubectl writes a selector: `app=web,tier in (back,front),!canary`. */
export function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => ({ key, text: `${key}=${value}` })),
    ...matchExpressions.map((requirement) => ({ key: requirement.key, text: formatRequirement(requirement) })),
  ]
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ text }) => text)
    .join(",");
}

export function formatRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === "Exists") return key;
  if (operator === "DoesNotExist") return `!${key}`;
  if (operator === "Gt" || operator === "Lt") return `${key}${operator === "Gt" ? ">" : "<"}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.toSorted().join(",")})`;
}
