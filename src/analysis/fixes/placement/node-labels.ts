import { Nodes } from "../../../api/generated/resources.ts";
import type { Node, NodeSelectorTerm } from "../../../api/generated/types.ts";
import { labelValue } from "../../../api/selector.ts";
import { entryOf } from "../../../base/collections.ts";
import type { JsonPath } from "../../../base/json.ts";
import { listed } from "../../../base/wording.ts";
import type { Store, View } from "../../../store/store.ts";
import { label } from "../../findings/phrases.ts";
import { idOfObject } from "../../plan/object-id.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import { nearMisses, slipBetweenKeys } from "../near-miss.ts";
import { eachOf, inSizes, type Remedy, type Risk, remedy } from "../remedy.ts";
import type { Cure } from "./stuck.ts";
import { REQUIRED, toPreference } from "./terms.ts";

/** By key and value, how many nodes have each label. */
const vocabulary: View<Map<string, Map<string, number>>> = (store) => {
  const keys = new Map<string, Map<string, number>>();
  const count = (node: Node | undefined, by: number): void => {
    for (const [key, value] of Object.entries(node?.metadata.labels ?? {})) {
      const values = entryOf(keys, key, () => new Map<string, number>());
      values.set(value, (values.get(value) ?? 0) + by);
      if (values.get(value) === 0) values.delete(value);
      if (values.size === 0) keys.delete(key);
    }
  };
  store.observe(Nodes, (before, after) => {
    if (before?.metadata.labels === after?.metadata.labels) return;
    count(before, -1);
    count(after, 1);
  });
  return keys;
};

export function someNodeHas(store: Store, key: string, value?: string): boolean {
  const values = store.view(vocabulary).get(key);
  return values !== undefined && (value === undefined || values.has(value));
}

/** For a key that no node has: the keys that may have been meant. */
export function keysMeantBy(store: Store, key: string): string[] {
  return someNodeHas(store, key) ? [] : nearMisses(key, store.view(vocabulary).keys(), slipBetweenKeys);
}

/** Values that stand for no more than that a label is there. */
const isMarker = (value: string): boolean => /^(|true|yes|1)$/i.test(value);

/** For a label that no node has: the labels that may have been meant, and how safe that guess is. */
function labelsMeantBy(store: Store, key: string, value: string): { key: string; value: string; risk: Risk }[] {
  if (someNodeHas(store, key, value)) return [];
  const keys = someNodeHas(store, key) ? [key] : keysMeantBy(store, key);
  return keys.flatMap((key) => {
    const values = [...nodesByValue(store, key).keys()];
    const near = values.includes(value)
      ? [value]
      : [...nearMisses(value, values), ...values.filter((each) => isMarker(value) && isMarker(each))];
    const risk: Risk = near.length > 0 ? "correction" : "concession";
    return [...new Set(near.length > 0 || values.length > 2 ? near : values.sort())].map((value) => ({
      key,
      value,
      risk,
    }));
  });
}

export function nodeSelectorSlips(store: Store, workload: Workload, key: string, wanted: string): Remedy[] {
  const at = (key: string): JsonPath => inSpec(workload, "nodeSelector", key);
  return eachOf(labelsMeantBy(store, key, wanted), (meant) =>
    remedy(
      meant.risk,
      `Select nodes with ${label(meant.key, meant.value)} instead of ${label(key, wanted)}`,
      workload.id,
      ...(meant.key === key ? [] : [{ move: at(key), to: at(meant.key) }]),
      ...(meant.value === wanted ? [] : [{ set: at(meant.key), to: meant.value }]),
    ),
  );
}

/** Remedies for what a node affinity term, at a path, asks for and no node has. */
export function termSlips(
  store: Store,
  { id }: Workload,
  { matchExpressions = [] }: NodeSelectorTerm,
  path: JsonPath,
): Remedy[] {
  return matchExpressions.flatMap(({ key, operator, values = [] }, at) => {
    const field = (...steps: JsonPath): JsonPath => [...path, "matchExpressions", at, ...steps];
    if (operator !== "In" && operator !== "NotIn") {
      return eachOf(keysMeantBy(store, key), (to) =>
        remedy("correction", `Match the label ${to} instead of ${key}`, id, { set: field("key"), to }),
      );
    }
    if (values.some((value) => someNodeHas(store, key, value))) return [];
    return values.flatMap((value, position) =>
      eachOf(labelsMeantBy(store, key, value), (meant) =>
        remedy(
          meant.risk,
          `Match ${label(meant.key, meant.value)} instead of ${label(key, value)}`,
          id,
          ...(meant.key === key ? [] : [{ set: field("key"), to: meant.key }]),
          ...(meant.value === value ? [] : [{ set: field("values", position), to: meant.value }]),
        ),
      ),
    );
  });
}

/** Gives nodes a label. One that says what a node is, or that has another value on purpose, is left alone. */
function labelling(nodes: readonly Node[], key: string, value: string): Remedy[] {
  if (/(^|\.)(kubernetes|k8s)\.io\//.test(key)) return [];
  const found = (node: Node): string | undefined => labelValue(node.metadata.labels, key);
  const slips = nearMisses(
    value,
    nodes.flatMap((node) => found(node) ?? []),
  );
  const misspelled = nodes.filter((node) => slips.some((slip) => slip === found(node)));
  const candidates = [...misspelled, ...nodes.filter((node) => found(node) === undefined)];
  return inSizes((size) => {
    const chosen = candidates.slice(0, size);
    const alterations = chosen.map((node) => ({
      object: idOfObject(node),
      edits: [{ set: ["metadata", "labels", key], to: value }],
    }));
    const summary = `Label ${listed(chosen.map(({ metadata }) => metadata.name))} ${label(key, value)}`;
    return chosen.length < size ? undefined : { summary, gist: `label ${key}`, risk: "nodeChange", alterations };
  });
}

export const forNodeSelector: Cure<"node-selector"> = ({ key, wanted }, { scene, workload }, nodes) => [
  ...nodeSelectorSlips(scene.cluster.store, workload, key, wanted),
  ...labelling(nodes(), key, wanted),
  remedy("sacrifice", `Drop ${label(key, wanted)} from the nodeSelector`, workload.id, {
    remove: inSpec(workload, "nodeSelector", key),
  }),
];

/** Two requirements on one key in one term must both hold, which no node can do. */
function joiningValues({ id }: Workload, { matchExpressions = [] }: NodeSelectorTerm, path: JsonPath): Remedy[] {
  const entries = [...matchExpressions.entries()].filter(([, { operator }]) => operator === "In");
  const [first, ...others] = entries.filter(([at, { key }]) =>
    entries.some(([other, each]) => other !== at && each.key === key),
  );
  if (!first) return [];
  const [at, { key, values = [] }] = first;
  const same = others.filter(([, each]) => each.key === key).reverse();
  const to = [...values, ...same.flatMap(([, each]) => each.values ?? [])];
  const removals = same.map(([position]) => ({ remove: [...path, "matchExpressions", position] }));
  return [
    remedy(
      "correction",
      `List the values of ${key} in one requirement`,
      id,
      { set: [...path, "matchExpressions", at, "values"], to },
      ...removals,
    ),
  ];
}

export const forNodeAffinity: Cure<"node-affinity"> = (reason, { scene, workload }, nodes) => {
  const terms = reason.added ? [] : (workload.spec.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? []);
  const path = inSpec(workload, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms");
  const lacking = reason.terms.find(
    (unmet) => unmet.length === 1 && ["In", "Exists"].includes(unmet[0]?.wanted.operator ?? ""),
  )?.[0]?.wanted;
  return [
    ...terms.flatMap((term, at) => [
      ...termSlips(scene.cluster.store, workload, term, [...path, at]),
      ...joiningValues(workload, term, [...path, at]),
    ]),
    ...(lacking && lacking.key !== "metadata.name"
      ? labelling(nodes(), lacking.key, lacking.values?.[0] ?? "true")
      : []),
    ...(terms.length > 0 ? [toPreference(scene, workload, "nodeAffinity", [...terms.keys()])] : []),
  ];
};

/** How many nodes have each value of a label. */
export function nodesByValue(store: Store, key: string): ReadonlyMap<string, number> {
  return store.view(vocabulary).get(key) ?? new Map();
}
