// Workflow commands, which GitHub Actions shows on the lines of a pull request.
import type { Finding } from "../../analysis/findings/finding.ts";
import type { Plan } from "../../analysis/plan/report.ts";
import { printable } from "../terminal.ts";
import { inRepository, proseOf, verdictOf } from "./summary.ts";

const escapeData = (text: string): string => printable(text).replace(/[%\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => escapeData(text).replace(/[:,]/g, encodeURIComponent);

function annotationOf(finding: Finding): string {
  const { severity, rule, line } = finding;
  const file = inRepository(finding);
  const properties = Object.entries({ file, line: file && line, title: `berth: ${rule}` })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${escapeProperty(`${value}`)}`);
  return `::${severity === "note" ? "notice" : severity} ${properties.join(",")}::${escapeData(proseOf(finding))}`;
}

export function githubOf(plan: Plan): string {
  return [...plan.findings.map(annotationOf), verdictOf(plan)].join("\n");
}
