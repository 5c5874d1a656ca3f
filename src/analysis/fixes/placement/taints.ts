import type { Taint, Toleration } from "../../../api/generated/types.ts";
import { formatTaint, tolerates } from "../../../api/taints.ts";
import { LABELS } from "../../../api/well-known.ts";
import { listed } from "../../../base/wording.ts";
import { idOfObject } from "../../plan/object-id.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import { slipBetween, slipBetweenKeys } from "../near-miss.ts";
import { inSizes, type Remedy, remedy } from "../remedy.ts";
import type { Cure } from "./stuck.ts";

/** The narrowest toleration of a taint. */
export function tolerationOf({ key, value, effect }: Taint): Toleration {
  return { key, ...(value ? { operator: "Equal", value } : { operator: "Exists" }), effect };
}

/** Taints that tell of a node's troubles. To tolerate one is no cure. */
export const isTrouble = ({ key }: Taint): boolean => /^node\.(cloudprovider\.)?kubernetes\.io\//.test(key);

export interface NearMiss {
  readonly at: number;
  readonly field: "key" | "value" | "effect" | "operator";
  /** `tolerates only the effect NoSchedule`. */
  readonly saying: string;
  /** Whether the toleration can have had no other purpose, so that it is mended rather than added to. */
  readonly isSlip: boolean;
}

/** The toleration that would cover a taint but for one field. */
export function nearMissOf(tolerations: readonly Toleration[] = [], taint: Taint): NearMiss | undefined {
  const misses = tolerations.flatMap((toleration, at): NearMiss[] => {
    const { key = "", value = "", effect } = toleration;
    const covers = (change: Toleration): boolean => tolerates({ ...toleration, ...change }, taint);
    if (covers({ effect: taint.effect }))
      return [
        { at, field: "effect", saying: `tolerates only the effect ${effect}, not ${taint.effect}`, isSlip: false },
      ];
    if (key === taint.key) {
      if (!value && covers({ operator: "Exists" }))
        return [{ at, field: "operator", saying: `tolerates ${key} only with an empty value`, isSlip: true }];
      const isSlip = Number.isFinite(slipBetween(value, taint.value ?? "")) || !taint.value;
      return [
        {
          at,
          field: "value",
          saying: `tolerates ${key}=${value}, not ${formatTaint(taint)}`,
          isSlip: isSlip && covers({ value: taint.value }),
        },
      ];
    }
    const isNear =
      key !== "" && !isTrouble(taint) && Number.isFinite(slipBetweenKeys(key, taint.key)) && covers({ key: taint.key });
    return isNear ? [{ at, field: "key", saying: `tolerates the key ${key}, not ${taint.key}`, isSlip: true }] : [];
  });
  return misses.find(({ isSlip }) => isSlip) ?? misses[0];
}

export function tolerating(workload: Workload, taint: Taint): Remedy[] {
  if (isTrouble(taint)) return [];
  const list = inSpec(workload, "tolerations");
  const miss = nearMissOf(workload.spec.tolerations, taint);
  if (miss?.isSlip) {
    const to = miss.field === "operator" ? "Exists" : (taint[miss.field] ?? "");
    return [
      remedy("correction", `Set the toleration's ${miss.field} to ${to || '""'}`, workload.id, {
        set: [...list, miss.at, miss.field],
        to,
      }),
    ];
  }
  const risk = taint.key === LABELS.controlPlane ? "sacrifice" : "adjustment";
  return [remedy(risk, `Tolerate ${formatTaint(taint)}`, workload.id, { append: list, item: tolerationOf(taint) })];
}

export const forTaint: Cure<"taint"> = ({ taint }, { workload }) => tolerating(workload, taint);

export const forCordon: Cure<"cordon"> = (_, __, nodes) =>
  inSizes((size) => {
    const chosen = nodes().slice(0, size);
    const alterations = chosen.map((node) => ({
      object: idOfObject(node),
      edits: [{ set: ["spec", "unschedulable"], to: false }],
    }));
    const summary = `Uncordon ${listed(chosen.map(({ metadata }) => metadata.name))}`;
    return chosen.length < size ? undefined : { summary, gist: "uncordon", risk: "nodeChange", alterations };
  });
