import { topologyName } from "../../analysis/explain/wording.ts";
import { titleOf } from "../../analysis/plan/object-id.ts";
import { BY_NODE } from "../../analysis/what-if/failures.ts";
import type { ExplainedHarm, FailureGroup, Survival } from "../../analysis/what-if/survive.ts";
import { sumOf } from "../../base/collections.ts";
import { counted, listed } from "../../base/wording.ts";
import { headline, shortened } from "../answer.ts";
import { fixLines } from "../fix-lines.ts";
import { someNames } from "../node-groups.ts";
import { paint, printable } from "../terminal.ts";
import { groupLinesOf } from "./stage.ts";

const MOST_GROUPS = 5;
const MOST_HARMS = 4;

const unitOf = (by: string): string => (by === BY_NODE ? by : topologyName(by));

export function survivalLines({ tried, results }: Survival, all: boolean): string[] {
  const count = (severity: FailureGroup["severity"]): number =>
    sumOf(results, (group) => (group.severity === severity ? group.failures.length : 0));
  const [errors, warnings] = [count("error"), count("warning")];
  const total = counted(errors + warnings + count("none"), "failure");
  const scope = listed(tried.map(({ by, domains }) => counted(domains, unitOf(by))));
  const lesser = warnings > 0 ? `, and ${counted(warnings, "does", "do")} lesser harm` : "";
  const verdict =
    errors > 0
      ? headline(
          "error",
          `Of ${total}, ${counted(errors, "takes", "take")} down a workload that has several replicas${lesser}`,
          scope,
        )
      : warnings > 0
        ? headline("warning", `Of ${total}, none takes down a workload that has several replicas${lesser}`, scope)
        : headline("good", `Of ${total}, none does harm`, scope);
  const sampled = tried
    .filter(({ failures, possible }) => failures < possible)
    .map(
      ({ by, failures, possible }) =>
        `  Of ${counted(possible, `set of ${unitOf(by)}s`, `sets of ${unitOf(by)}s`)}, ${failures} were tried: the worst for each workload.`,
    );
  const harmful = results.filter(({ severity }) => severity !== "none");
  const told = new Set<string>();
  const isNews = ({ workload, why }: ExplainedHarm): boolean => told.size < told.add(`${workload} ${why?.cause}`).size;
  const groups = shortened(harmful, all ? harmful.length : MOST_GROUPS, "", (group) => [
    "",
    ...groupLines(group, all, isNews),
  ]);
  return [verdict, ...sampled.map(printable), ...groups];
}

function groupLines(
  { severity, by, failures, workloads, services, budgets }: FailureGroup,
  all: boolean,
  isNews: (harm: ExplainedHarm) => boolean,
): string[] {
  const [first = []] = failures;
  const unit = unitOf(by);
  const which = first.length > 1 ? `${unit}s ${listed(first)} fail` : `${unit} ${first.join("")} fails`;
  const any =
    first.length > 1
      ? `any of ${failures.length} sets of ${unit}s fails`
      : `any of ${counted(failures.length, unit)} fails`;
  const most = all ? Number.POSITIVE_INFINITY : MOST_HARMS;
  const names = failures.map((failure) => failure.join("+"));
  const dark = (forGood: boolean): string[] => {
    const ids = services
      .filter((each) => each.forGood === forGood)
      .map(({ service }) => service.replace("Service/", ""));
    const subject = ids.length === 1 ? `Service ${ids.join("")} has` : `Services ${listed(ids, most)} have`;
    return ids.length > 0
      ? [printable(`    ${subject} no endpoint ${forGood ? "for good" : "until the pods are replaced"}`)]
      : [];
  };
  return [
    headline(
      severity === "error" ? "error" : "warning",
      `If ${failures.length > 1 ? any : which}`,
      failures.length > 1 ? (all ? names.join(", ") : someNames(names)) : undefined,
    ),
    ...shortened(workloads, most, "    ", (harm) => harmLines(harm, all, isNews(harm) || all)),
    ...dark(true),
    ...dark(false),
    ...shortened(budgets, most, "    ", ({ budget, healthy, needed, forGood }) => [
      printable(
        `    ${titleOf(budget)} is broken${forGood ? " for good" : ""}: it needs ${needed}, and the failure leaves ${healthy}`,
      ),
    ]),
  ];
}

function harmLines(
  { workload, severity, before, atOnce, running, why, fixes = [] }: ExplainedHarm,
  all: boolean,
  withNodes: boolean,
): string[] {
  const loss = atOnce > 0 ? "" : before === 1 ? "loses its only pod" : `loses all ${before} pods at once`;
  const end = why
    ? `${running === 0 && loss ? "never recovers" : `stays at ${running} of ${before}`}: ${why.text}`
    : "recovers after eviction";
  const title = printable(titleOf(workload));
  return [
    `    ${severity === "error" ? paint("red", title) : title} ${printable(loss ? `${loss}, and ${end}` : end)}`,
    ...(why && withNodes ? groupLinesOf(why, "        ", all) : []),
    ...fixLines(fixes, "      "),
  ];
}
