import type { Judgement } from "../analysis/explain/explain.ts";
import type { Cause } from "../analysis/explain/groups.ts";
import { idOf, titleOf } from "../analysis/plan/object-id.ts";
import { keyOf, type Name } from "../api/object.ts";
import { distinct, sumOf } from "../base/collections.ts";
import { counted, listed } from "../base/wording.ts";
import type { NodeVerdict } from "../scheduler/explain.ts";
import { headline } from "./answer.ts";
import { nodeGroupLines } from "./node-groups.ts";
import { aligned, paint, printable } from "./terminal.ts";

const BEST_NODES = 5;

export function refusalLines(
  refusal: Name & { kind: string; message: string },
  what: string,
  place: string | undefined,
): string[] {
  return [
    headline("error", `${titleOf(idOf(refusal.kind, refusal))} ${what}`, place),
    `    ${printable(refusal.message)}`,
  ];
}

/** The answer, then the nodes that fail by their causes, then the scores of those that fit. */
export function judgementLines(judgement: Judgement, place: string | undefined, all: boolean): string[] {
  const { explanation, groups, pods, wait, isImagined } = judgement;
  const { nodes, message, preemption } = explanation;
  const { nodeName } = pods[0].spec;
  const ranked = nodes.filter(({ feasible }) => feasible).sort((a, b) => totalOf(b) - totalOf(a));
  const mark = nodeName
    ? "good"
    : ranked.length === 0 && !preemption
      ? "error"
      : wait || preemption
        ? "warning"
        : "good";
  const notes = [
    wait && `Whatever the nodes, ${wait}.`,
    isImagined &&
      groups.some(({ causes }) => causes.some(isUnboundClaim)) &&
      "No controller runs here to bind claims; in berth plan, one does.",
    preemption &&
      !nodeName &&
      `It would preempt ${listed(
        preemption.victims.map(({ metadata }) => keyOf(metadata)),
        5,
      )} on ${preemption.node}.`,
    message && !nodeName && `kube-scheduler says: ${message}`,
  ];
  return [
    headline(mark, `${subjectOf(judgement)} ${verdictOf(judgement, ranked)}`, place),
    ...nodeGroupLines(groups, "    ", all ? groups.length : undefined),
    ...scoreLines(ranked, nodeName, all),
    ...notes.flatMap((note) => (note ? [paint("dim", `  ${printable(note)}`)] : [])),
  ];
}

const isUnboundClaim = ({ reason }: Cause): boolean => reason.rule === "claim" && reason.problem === "unbound";

const totalOf = ({ scores }: NodeVerdict): number => sumOf(Object.values(scores), Number);

function subjectOf({ workload, pods, isImagined }: Judgement): string {
  if (isImagined) return `${titleOf(workload)}: a new pod`;
  return pods.length > 1
    ? `${titleOf(workload)}: each of ${counted(pods.length, "pending pod")}`
    : `Pod ${keyOf(pods[0].metadata)}`;
}

function verdictOf(
  { pods: [{ spec }], explanation: { nodes, preemption } }: Judgement,
  ranked: readonly NodeVerdict[],
): string {
  const [best] = ranked;
  if (spec.nodeName) {
    const own = ranked.find(({ node }) => node.metadata.name === spec.nodeName);
    if (!own) return `is on ${spec.nodeName}, which would not take it today`;
    if (ranked.length === 1) return `is on ${spec.nodeName}, the only node that fits it`;
    const better = ranked.filter((verdict) => totalOf(verdict) > totalOf(own)).length;
    const rank = better === 0 ? "none scores higher" : `${better} would score higher today`;
    return `is on ${spec.nodeName}; of the ${counted(ranked.length, "node")} that fit it, ${rank}`;
  }
  if (nodes.length === 0) return "fits nowhere: there are no nodes (add some with -f or --pool)";
  if (!best)
    return `fits ${nodes.length === 1 ? "no node" : `none of ${counted(nodes.length, "node")}`}${preemption ? " without preempting" : ""}`;
  const ties = ranked.filter((verdict) => totalOf(verdict) === totalOf(best)).map(({ node }) => node.metadata.name);
  const choice = ties.length > 1 ? `${listed(ties, 2)} tie for it` : `it would land on ${ties.join("")}`;
  return `fits ${ranked.length} of ${counted(nodes.length, "node")}; ${choice}`;
}

/** Only the plugins that tell the shown nodes apart get a column. */
function scoreLines(ranked: readonly NodeVerdict[], own: string | undefined, all: boolean): string[] {
  const shown = ranked.filter(({ node }, at) => all || at < BEST_NODES || node.metadata.name === own);
  const plugins = distinct(shown.flatMap(({ scores }) => Object.keys(scores))).filter(
    (plugin) => distinct(shown.map(({ scores }) => scores[plugin] ?? 0)).length > 1,
  );
  if (plugins.length === 0) return [];
  const rows = shown.map((verdict) => {
    const { name } = verdict.node.metadata;
    return [
      printable(name) + (name === own ? " ←" : ""),
      `${totalOf(verdict)}`,
      ...plugins.map((plugin) => `${verdict.scores[plugin] ?? 0}`),
    ];
  });
  const more = ranked.length > shown.length ? [`    and ${ranked.length - shown.length} more`] : [];
  return [...aligned([["Node", "Score", ...plugins].map((title) => paint("dim", title)), ...rows], "    "), ...more];
}
