import type { LimitRangeItem, ResourceRequirements } from "../../api/generated/types.ts";
import { compareQuantities, milliValue } from "../../api/quantity.ts";
import type { BrokenBound } from "./refusal.ts";

interface Amounts {
  readonly request: string | undefined;
  readonly limit: string | undefined;
}

/** The side at fault, and the end of the message. */
type Fault = readonly [side: keyof Amounts, ending: string];

/** The side that a bound `needs` must be given; then neither side may lie `beyond` the bound. */
function outside(amounts: Amounts, needs: keyof Amounts, beyond: (amount: string) => boolean): Fault | undefined {
  if (amounts[needs] === undefined) return [needs, `.  No ${needs} is specified`];
  for (const side of [needs, needs === "request" ? "limit" : "request"] as const) {
    const amount = amounts[side];
    if (amount !== undefined && beyond(amount)) return [side, `, but ${side} is ${amount}`];
  }
  return undefined;
}

function overRatio({ request = "0", limit = "0" }: Amounts, allowed: string): Fault | undefined {
  if (milliValue(request) === 0) return ["request", ", but no request is specified or request is 0"];
  if (milliValue(limit) === 0) return ["limit", ", but no limit is specified or limit is 0"];
  const ratio = milliValue(limit) / milliValue(request);
  return ratio * 1000 > milliValue(allowed) ? ["limit", `, but provided ratio is ${ratio.toFixed(6)}`] : undefined;
}

/** The bounds of one entry of a LimitRange that these amounts break. */
export function brokenBounds(
  item: LimitRangeItem,
  { requests, limits }: ResourceRequirements,
  container?: string,
): BrokenBound[] {
  const { type } = item;
  const check = (
    bound: BrokenBound["bound"],
    title: (resource: string) => string,
    faultOf: (amounts: Amounts, allowed: string) => Fault | undefined,
  ): BrokenBound[] =>
    Object.entries(item[bound] ?? {}).flatMap(([resource, allowed]) => {
      const amounts = { request: requests?.[resource], limit: limits?.[resource] };
      const fault = faultOf(amounts, allowed);
      if (!fault) return [];
      const [side, ending] = fault;
      const message = `${title(resource)} per ${type} is ${allowed}${ending}`;
      return { bound, type, container, resource, allowed, side, found: amounts[side], message };
    });
  // A claim has no limit, so its maximum bounds its request.
  const capped = type === "PersistentVolumeClaim" ? "request" : "limit";
  return [
    ...check(
      "min",
      (name) => `minimum ${name} usage`,
      (amounts, min) => outside(amounts, "request", (each) => compareQuantities(each, min) < 0),
    ),
    ...check(
      "max",
      (name) => `maximum ${name} usage`,
      (amounts, max) => outside(amounts, capped, (each) => compareQuantities(each, max) > 0),
    ),
    ...(type === "PersistentVolumeClaim"
      ? []
      : check("maxLimitRequestRatio", (name) => `${name} max limit to request ratio`, overRatio)),
  ];
}
