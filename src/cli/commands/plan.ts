import { type Command, Option } from "commander";
import { isAtLeast, SEVERITIES, type Severity } from "../../analysis/findings/finding.ts";
import { type Plan, planWithScene } from "../../analysis/plan/plan.ts";
import { UserError } from "../../base/user-error.ts";
import { giveAnswer } from "../answer.ts";
import { addPlanInputFlags, type PlanInputFlags, readPlanInputs } from "../plan/flags.ts";
import { githubOf } from "../plan/github.ts";
import { markdownOf } from "../plan/markdown.ts";
import { sarifOf } from "../plan/sarif.ts";
import { textOf } from "../plan/text.ts";

/** JSON is written as every command writes it, and HTML by the dashboard's code. */
const FORMATS = { text: textOf, sarif: sarifOf, github: githubOf, markdown: markdownOf } satisfies Record<
  string,
  (plan: Plan, all?: boolean) => string
>;

interface PlanFlags extends PlanInputFlags {
  readonly output: keyof typeof FORMATS | "json" | "html";
  readonly failOn: Severity | "never";
  readonly all?: boolean;
  readonly fix?: boolean;
  readonly yes?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("plan")
    .description("Say what will happen to manifests, why, and which fix was tried and works")
    .argument("[paths...]", "more files or folders, as with -f");
  addPlanInputFlags(command)
    .addOption(
      new Option("-o, --output <format>", "the form of the report")
        .choices([...Object.keys(FORMATS), "json", "html"])
        .default("text"),
    )
    .addOption(
      new Option("--fail-on <severity>", "the least severity that gives exit status 1")
        .choices([...SEVERITIES, "never"])
        .default("error"),
    )
    .option("--all", "shorten nothing")
    .option("--fix", "make the corrections in your files, and ask about fixes that change intent")
    .option("--yes", "with --fix: take the best fix that changes intent, without asking")
    .action((paths: string[], flags: PlanFlags) =>
      run(paths.length > 0 ? { ...flags, filename: [...(flags.filename ?? []), ...paths] } : flags),
    );
}

async function run(flags: PlanFlags): Promise<void> {
  const { output, failOn, all, fix, yes = false } = flags;
  if (yes && !fix) throw new UserError("--yes goes with --fix");
  const given = await readPlanInputs(flags);
  const inputs = fix
    ? await (await import("../plan/fix.ts")).fixFiles(given, {
        yes,
        diffTo: output === "text" ? process.stdout : process.stderr,
      })
    : given;
  const { plan: report, scene } = planWithScene(inputs);
  const page = output === "html" ? [(await import("../html/plan.ts")).planPage(report, scene)] : [];
  await giveAnswer(
    { output: output === "json" ? "json" : "text" },
    {
      isBadNews: failOn !== "never" && report.findings.some(({ severity }) => isAtLeast(severity, failOn)),
      notes: report.notes,
      json: () => report,
      lines: () => (output === "json" || output === "html" ? page : [FORMATS[output](report, all)]),
    },
  );
}
