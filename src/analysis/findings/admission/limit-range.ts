import { LimitRanges } from "../../../api/generated/resources.ts";
import { countedAmount } from "../../../api/pod-resources.ts";
import { compareQuantities, milliValue } from "../../../api/quantity.ts";
import type { BrokenBound } from "../../../apiserver/admission/refusal.ts";
import { type JsonPath, valueAt } from "../../../base/json.ts";
import { listed } from "../../../base/wording.ts";
import { formatAmount } from "../../explain/amounts.ts";
import { containersIn, effectiveAmount, greediest, lowering } from "../../fixes/amounts.ts";
import { type Remedy, remedy } from "../../fixes/remedy.ts";
import { idOf, idOfObject } from "../../plan/object-id.ts";
import type { Scene } from "../../plan/scene.ts";
import { describedBy, groundsOf, type Mistake } from "../mistakes.ts";
import { cited } from "../phrases.ts";
import type { Diagnosis, Rule } from "../rule.ts";

function placeOfAmounts(mistake: Mistake, { type, container, side, resource }: BrokenBound): JsonPath {
  if (type === "PersistentVolumeClaim")
    return [...(mistake.workload ? ["spec", "volumeClaimTemplates", 0] : []), "spec", "resources"];
  const described = describedBy(mistake);
  const found =
    containersIn(described).find(({ name }) => name === container) ?? greediest(described, `${side}s`, resource);
  return [...(found?.path ?? []), "resources"];
}

function keepingTo(mistake: Mistake, broken: BrokenBound): Remedy[] {
  const { bound, type, container, resource, allowed, side, found } = broken;
  const described = describedBy(mistake);
  if (type === "Pod" && bound === "max" && found) {
    return lowering(described, `${side}s`, resource, countedAmount(resource, found), countedAmount(resource, allowed));
  }
  const place = placeOfAmounts(mistake, broken);
  const [request, limit] = ["requests", "limits"].map((each) =>
    valueAt(described.json, [...place, each, resource])?.toString(),
  );
  if (bound === "maxLimitRequestRatio") {
    const owner = containersIn(described).find(({ name }) => name === container);
    const most = owner ? effectiveAmount(owner, "limits", resource) || countedAmount(resource, found) : 0;
    const to = formatAmount(resource, Math.ceil((most * 1000) / milliValue(allowed)), Math.ceil);
    const summary = `Raise the ${resource} request of ${container} to ${to}`;
    return most > 0
      ? [remedy("adjustment", summary, mistake.object, { set: [...place, "requests", resource], to })]
      : [];
  }
  const isBeyond = (amount: string | undefined): boolean =>
    amount !== undefined && compareQuantities(amount, allowed) === (bound === "max" ? 1 : -1);
  const sides = [
    side === "request" || isBeyond(request) ? "request" : "",
    side === "limit" || isBeyond(limit) ? "limit" : "",
  ].filter(Boolean);
  const summary = `Set the ${resource} ${sides.join(" and ")} of ${container ?? "it"} to ${allowed}`;
  const edits = sides.map((each) => ({ set: [...place, `${each}s`, resource], to: allowed }));
  return [remedy(bound === "min" ? "adjustment" : "concession", summary, mistake.object, ...edits)];
}

function widening(range: string, { bound, type, resource, found }: BrokenBound, scene: Scene): Remedy[] {
  const items = valueAt(scene.manifestOf(range), ["spec", "limits"]);
  const at = Array.isArray(items)
    ? items.findIndex((item) => item.type === type && valueAt(item, [bound, resource]))
    : -1;
  if (at < 0 || !found || bound === "maxLimitRequestRatio") return [];
  return [
    remedy("sacrifice", `Set the LimitRange's ${bound} ${resource} to ${found}`, range, {
      set: ["spec", "limits", at, bound, resource],
      to: found,
    }),
  ];
}

/** A request above the default limit that a LimitRange fills in makes the pod invalid. */
function aboveDefaultLimit(mistake: Mistake, scene: Scene): Diagnosis | undefined {
  if (mistake.type !== "invalid") return undefined;
  const { object, path, namespace, headline, error, document } = mistake;
  const [, resource, limit] = /^must be less than or equal to (\S+) limit of (\S+)/.exec(error.detail ?? "") ?? [];
  const limitPath = [...path.slice(0, -1), "limits", resource ?? ""];
  if (!resource || valueAt(document.json, limitPath) !== undefined) return undefined;
  const ranges = scene.cluster.store.list(LimitRanges, namespace).map(idOfObject);
  return {
    object,
    topic: `${error.field} ${resource}`,
    roots: [...ranges, object].map((each) => ({ object: each, rule: "unit-mistake" })),
    account: () => ({
      path: [...path, resource],
      headline,
      details: [
        `${listed(ranges.map((id) => cited(scene, id)))} fills in a default ${resource} limit of ${limit}, which is below the request of ${error.value}`,
      ],
      remedies: [
        remedy("adjustment", `State a ${resource} limit of ${error.value}`, object, {
          set: limitPath,
          to: `${error.value}`,
        }),
        remedy("concession", `Lower the ${resource} request to ${limit}`, object, {
          set: [...path, resource],
          to: limit,
        }),
      ],
    }),
  };
}

export const limitRange: Rule = {
  name: "limit-range",
  severity: "error",
  description: "A request or a limit lies outside what the namespace's LimitRange allows.",
  ofMistake(mistake, scene) {
    const grounds = groundsOf(mistake, "limit-range");
    const [first] = grounds?.broken ?? [];
    if (!grounds || !first) return aboveDefaultLimit(mistake, scene);
    const { object, namespace, headline } = mistake;
    const range = idOf(LimitRanges.kind, { namespace, name: grounds.limitRange });
    return {
      object,
      extent: grounds.broken.length,
      roots: [range, object].map((each) => ({ object: each, rule: "unit-mistake" })),
      account: () => ({
        path: [...placeOfAmounts(mistake, first), `${first.side}s`, first.resource],
        headline,
        details: grounds.broken.map(
          ({ container, message }) =>
            `${cited(scene, range)} refuses ${container ? `the container ${container}` : "it"}: ${message}`,
        ),
        remedies: [...keepingTo(mistake, first), ...widening(range, first, scene)],
      }),
    };
  },
};
