// How long a user of the dashboard waits on a large cluster, in chromium. Usage: tsx bench/dashboard.ts [NODES] [PODS]
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser, startUi } from "./support/browser.ts";
import { percentile, report, timed } from "./support/measure.ts";
import { benchDeployment, benchDeployments, benchNodes } from "./support/workload.ts";

const [nodes = 5000, pods = 150_000] = process.argv.slice(2).map(Number);
const PICKS = 9;

const folder = mkdtempSync(join(tmpdir(), "berth-bench-"));
const stuck = benchDeployment("stuck", 1, { nodeSelector: { pool: "large" } });
const items = [...benchNodes(nodes), ...benchDeployments(pods), stuck];
writeFileSync(join(folder, "cluster.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));

const start = performance.now();
using ui = await startUi(["-f", join(folder, "cluster.json")]);
process.once("exit", () => rmSync(folder, { recursive: true }));
report(`berth ui, ${nodes} nodes and ${pods} pods`, {
  "seconds to place them and serve": (performance.now() - start) / 1000,
});

await using browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(300_000);

/** Seconds from an action until the frame that shows its result has been drawn. */
function until(selector: string, text: string, act: () => Promise<unknown>): Promise<number> {
  return timed(async () => {
    await act();
    await page.evaluate(`new Promise((drawn) => {
      const isThere = () => document.querySelector("${selector}")?.textContent.includes("${text}");
      const look = () => (isThere() ? setTimeout(drawn) : requestAnimationFrame(look));
      requestAnimationFrame(look);
    })`);
  });
}

const pick = (id: string) => (): Promise<unknown> => page.evaluate(`location.hash = "pick=${id}"`);

report("first picture", { seconds: await until(".zone", "zone-a", () => page.goto(ui.url)) });
await page.locator(".totals").waitFor();
const placed: number[] = [];
for (let at = 0; at < PICKS; at++)
  placed.push(await until(".headline", `/app-${at}-`, pick(`Deployment/default/app-${at}`)));
report("a placed pod: every node's scores", { "first, seconds": placed[0] ?? 0, median: percentile(placed, 0.5) });
report("a pending pod: every node's reasons", {
  seconds: await until(".headline", "fits none", pick("Deployment/default/stuck")),
});
report("then its tried fixes", { seconds: await until(".fix", "Try it", async () => {}) });
const failZone = (): Promise<void> => page.getByRole("button", { name: "Fail zone" }).first().click();
report("a zone fails", { seconds: await until(".what-if", "go down", failZone) });
