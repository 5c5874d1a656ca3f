// Makes docs/dashboard.png. Run it after a build, with chromium on PATH.
import { launchBrowser, startUi } from "../bench/support/browser.ts";

const POOLS = [
  "fast:3,cpu=4,memory=16Gi,label:disk=ssd",
  "general:2,cpu=4,memory=16Gi",
  "gpu:1,cpu=8,zones=zone-c,nvidia.com/gpu=1,label:disk=ssd,taint:gpu:NoSchedule",
];

using ui = await startUi(["-f", "shop.yaml", ...POOLS.flatMap((pool) => ["--pool", pool])], "scripts/screenshot");
await using browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1360, height: 800 }, deviceScaleFactor: 1.5 });
await page.goto(`${ui.url}&pick=Deployment/shop/search`);
await page.getByRole("button", { name: "Try it" }).first().waitFor();
await page.screenshot({ path: "docs/dashboard.png" });
