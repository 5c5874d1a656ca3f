import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type Browser, chromium } from "playwright-core";
import { BERTH } from "./measure.ts";

/** The chromium on PATH. */
export function launchBrowser(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath });
}

/** Runs `berth ui` until it is disposed of. */
export async function startUi(flags: readonly string[], cwd?: string): Promise<{ url: string } & Disposable> {
  const child = spawn(process.execPath, [BERTH, "ui", ...flags], { cwd });
  let complaint = "";
  child.stderr.on("data", (chunk) => {
    complaint += chunk;
  });
  const [link] = await Promise.race([once(child.stdout, "data"), once(child, "close").then(() => [])]);
  if (!link) throw new Error(`berth ui ended: ${complaint}`);
  return { url: `${link}`.trim(), [Symbol.dispose]: () => child.kill() };
}
