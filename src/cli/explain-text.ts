import type { Judgement } from "../analysis/explain/explain.ts";
import { describeJudgement, totalOf } from "../analysis/explain/verdict.ts";
import { idOf, titleOf } from "../analysis/plan/object-id.ts";
import type { Name } from "../api/object.ts";
import { distinct } from "../base/collections.ts";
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
  const { groups, pods } = judgement;
  const { mark, subject, verdict, ranked, notes } = describeJudgement(judgement);
  return [
    headline(mark, `${subject} ${verdict}`, place),
    ...nodeGroupLines(groups, "    ", all ? groups.length : undefined),
    ...scoreLines(ranked, pods[0].spec.nodeName, all),
    ...notes.map((note) => paint("dim", `  ${printable(note)}`)),
  ];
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
