import type { Finding } from "../../analysis/findings/finding.ts";
import { titleOf } from "../../analysis/plan/object-id.ts";
import type { Plan, WorkloadSummary } from "../../analysis/plan/report.ts";
import { counted } from "../../base/wording.ts";
import { headline, shortened, spaced } from "../answer.ts";
import { fixLines } from "../fix-lines.ts";
import { nodeGroupLines, someNames } from "../node-groups.ts";
import { aligned, paint, printable } from "../terminal.ts";
import { placeOfFinding, verdictOf } from "./summary.ts";

const MOST_FINDINGS = 20;
const MOST_WORKLOADS = 20;

export function findingLines(finding: Finding): string[] {
  const { severity, object, details, fixes, rule } = finding;
  const groups = details.flatMap(({ count, nodes = [], text }) =>
    count ? [{ count, nodes, causes: text.split("; ").map((text) => ({ text })) }] : [],
  );
  const firstGroup = details.findIndex(({ count }) => count);
  const title = `${titleOf(object)}: ${finding.headline}`;
  const remark = `${placeOfFinding(finding)} [${rule}]`.trim();
  return [
    severity === "note"
      ? `${paint("cyan", "i")} ${printable(title)}  ${paint("dim", printable(remark))}`
      : headline(severity, title, remark),
    ...details.flatMap(({ count, text }, at) =>
      at === firstGroup ? nodeGroupLines(groups) : count ? [] : [`    ${printable(text)}`],
    ),
    ...fixLines(fixes),
  ];
}

function workloadRow({
  kind,
  namespace,
  name,
  desired,
  running,
  pending,
  succeeded,
  nodes,
}: WorkloadSummary): string[] {
  const isWhole = pending === 0 && running >= desired;
  const state =
    succeeded && desired === 0
      ? `${succeeded} ran`
      : `${running}/${desired}${pending > 0 ? `, ${pending} Pending` : ""}`;
  const places = Object.entries(nodes).map(([node, count]) => (count > 1 ? `${node} ×${count}` : node));
  return [
    isWhole ? paint("green", "✓") : paint("red", "✗"),
    printable(`${kind} ${namespace}/${name}`),
    state,
    paint("dim", someNames(places)),
  ];
}

/** The verdict, then each finding, then where the pods are. */
export function textOf(plan: Plan, all = false): string {
  const { findings, workloads } = plan;
  const troubledFirst = workloads.toSorted((a, b) => Number(b.running < b.desired) - Number(a.running < a.desired));
  const rows = all ? troubledFirst : troubledFirst.slice(0, MOST_WORKLOADS);
  const rest = workloads.length - rows.length;
  const blocks = [
    [
      paint("bold", verdictOf(plan)),
      ...shortened(findings, all ? findings.length : MOST_FINDINGS, "", (finding) => ["", ...findingLines(finding)]),
    ],
    [
      ...aligned(rows.map(workloadRow)),
      ...(rest > 0 ? [paint("dim", `and ${counted(rest, "more workload")} (--all shows them)`)] : []),
    ],
  ];
  return spaced(blocks).join("\n");
}
