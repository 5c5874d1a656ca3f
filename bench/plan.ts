// `berth plan` as a whole process, findings, fixes and rollout checks included. Run `npm run build` first.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dump } from "js-yaml";
import type { Plan } from "../src/analysis/plan/report.ts";
import type { PodSpec } from "../src/api/generated/types.ts";
import { LABELS } from "../src/api/well-known.ts";
import { countOf, sumOf } from "../src/base/collections.ts";
import { BERTH, percentile, report, timed } from "./support/measure.ts";
import { benchDeployment, benchDeployments, benchNodes } from "./support/workload.ts";

const sized = (requests: Record<string, string>): Partial<PodSpec> => ({
  containers: [{ name: "app", image: "app:1", resources: { requests } }],
});

/** Each makes pods that stay Pending or are never made. No two workloads are alike, so that no cache hides the work. */
const MISTAKES: readonly ((at: number) => Partial<PodSpec>)[] = [
  () => ({ nodeSelector: { pool: "larg" }, tolerations: [{ key: "pool", operator: "Exists" }] }),
  () => ({ nodeSelector: { pool: "large" } }),
  (at) => sized({ cpu: `${70_001 + at}m` }),
  (at) => ({ nodeSelector: { team: `team-${at}` } }),
  (at) => ({ serviceAccountName: `account-${at}` }),
  (at) => ({ ...sized({ cpu: `${20_000 + at}m` }), nodeSelector: { [LABELS.hostname]: `general-${at + 1}` } }),
];

function brokenDeployments(count: number): unknown[] {
  return Array.from({ length: count }, (_, at) =>
    benchDeployment(`broken-${at}`, 4, MISTAKES[at % MISTAKES.length]?.(at)),
  );
}

const list = (items: readonly unknown[]): string => JSON.stringify({ apiVersion: "v1", kind: "List", items });

const CASES: readonly { name: string; runs: number; text(): string }[] = [
  {
    name: "20 objects",
    runs: 9,
    text: () =>
      [...benchNodes(8), ...benchDeployments(200, { mostReplicas: 2 }).slice(0, 12)]
        .map((each) => dump(each))
        .join("---\n"),
  },
  { name: "1,000 nodes, 10,000 pods", runs: 3, text: () => list([...benchNodes(1000), ...benchDeployments(10_000)]) },
  { name: "5,000 nodes, 20,000 pods", runs: 3, text: () => list([...benchNodes(5000), ...benchDeployments(20_000)]) },
  {
    name: "5,000 nodes, 500 broken workloads",
    runs: 1,
    text: () => list([...benchNodes(5000), ...brokenDeployments(500)]),
  },
];

async function median(runs: number, args: readonly string[]): Promise<{ seconds: number; stdout: string }> {
  const samples: number[] = [];
  let stdout = "";
  for (let run = 0; run < runs; run++) {
    samples.push(
      await timed(() => ({ stdout } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 1e9 }))),
    );
  }
  return { seconds: percentile(samples, 0.5), stdout };
}

const folder = mkdtempSync(join(tmpdir(), "berth-bench-"));
report("node -e 0", { seconds: (await median(9, ["-e", "0"])).seconds });
for (const { name, runs, text } of CASES) {
  const file = join(folder, "inputs.yaml");
  writeFileSync(file, text());
  const { seconds, stdout } = await median(runs, [BERTH, "plan", "-f", file, "-o", "json"]);
  const { workloads, findings }: Plan = JSON.parse(stdout);
  const withFix = countOf(findings, ({ fixes }) => fixes.length > 0);
  report(`plan, ${name}`, {
    seconds,
    running: sumOf(workloads, ({ running }) => running),
    findings: findings.length,
    "with a fix": withFix,
  });
}
rmSync(folder, { recursive: true });
