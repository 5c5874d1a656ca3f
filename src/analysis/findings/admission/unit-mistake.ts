import { templatePathOf } from "../../../api/pod-template.ts";
import { parseQuantity, QuantityError } from "../../../api/quantity.ts";
import { isJsonObject, type JsonPath, valueAt } from "../../../base/json.ts";
import type { Manifest } from "../../../cluster/document.ts";
import { containersIn } from "../../fixes/amounts.ts";
import { remedy } from "../../fixes/remedy.ts";
import { itemsAt, textAt } from "../../plan/written.ts";
import { fieldName } from "../phrases.ts";
import type { Rule } from "../rule.ts";

const FEWEST_BYTES = 100_000;
const MOST_CORES = 100;

/** The maps of resources to quantities in a manifest. */
function listsIn(json: Manifest): JsonPath[] {
  const templatePath = templatePathOf(json);
  const under = (path: JsonPath, ...fields: string[]): JsonPath[] => fields.map((field) => [...path, field]);
  const itemsOf = (field: string): JsonPath[] => itemsAt(json, ["spec", field]);
  if (templatePath) {
    const holders = [
      ...containersIn({ object: "", json, templatePath }).map(({ path }) => path),
      ...itemsOf("volumeClaimTemplates").map((path) => [...path, "spec"]),
    ];
    return holders.flatMap((path) => under([...path, "resources"], "requests", "limits"));
  }
  if (json.apiVersion !== "v1") return [];
  if (json.kind === "LimitRange")
    return itemsOf("limits").flatMap((path) => under(path, "min", "max", "default", "defaultRequest"));
  return [...under(["spec"], "hard", "capacity"), ["spec", "resources", "requests"]];
}

function valueIn(text: string): number {
  try {
    return Number(parseQuantity(text).nanos) / 1e9;
  } catch (error) {
    if (error instanceof QuantityError) return 0;
    throw error;
  }
}

/** What a quantity comes to and what was meant, if it is off by orders of magnitude. */
function misreading(
  resource: string,
  text: string,
  isTotal: boolean,
): { is: string; meant: string; isSure: boolean } | undefined {
  const [, digits = "", unit] = /^([\d.]+)(m|Mi?|)$/.exec(text) ?? [];
  if (unit === undefined) return undefined;
  if (/(^|\.)cpu$/.test(resource)) {
    const isAbsurd =
      unit.startsWith("M") || (unit === "" && !isTotal && Number(digits) >= MOST_CORES && Number(digits) % 50 === 0);
    return isAbsurd && valueIn(text) > 0
      ? { is: `${valueIn(text)} whole CPUs`, meant: `${digits}m`, isSure: unit !== "" }
      : undefined;
  }
  if (unit.startsWith("M") || !/(memory|storage)$/.test(resource)) return undefined;
  const bytes = valueIn(text);
  if (bytes <= 0 || bytes >= FEWEST_BYTES) return undefined;
  const is =
    unit === "m" ? `${bytes} bytes: m stands for thousandths, not megabytes` : `${bytes} bytes: it has no unit`;
  return { is, meant: `${digits}${unit === "" && bytes < 64 ? "Gi" : "Mi"}`, isSure: unit === "m" };
}

export const unitMistake: Rule = {
  name: "unit-mistake",
  severity: "warning",
  description: "A quantity is valid, but off by orders of magnitude, as 800m of memory is.",
  ofManifest({ json }, object, scene) {
    const slips = listsIn(json).flatMap((list) => {
      const amounts = valueAt(json, list);
      return Object.entries(isJsonObject(amounts) ? amounts : {}).flatMap(([resource, written]) => {
        const found = misreading(resource, textAt(written) ?? "", !list.includes("resources"));
        return found ? [{ ...found, written, path: [...list, resource] }] : [];
      });
    });
    const [first] = slips;
    if (!first || !scene.isManifest(object)) return undefined;
    const summary = `Write ${[...new Set(slips.map(({ written, meant }) => `${written} as ${meant}`))].join(", and ")}`;
    const risk = slips.every(({ isSure }) => isSure) ? "correction" : "adjustment";
    return {
      object,
      account: () => ({
        path: first.path,
        headline: "a quantity has the wrong unit",
        details: slips.map(({ path, written, is }) => `${fieldName(path)} is ${written}, which is ${is}`),
        remedies: [remedy(risk, summary, object, ...slips.map(({ path, meant }) => ({ set: path, to: meant })))],
      }),
    };
  },
};
