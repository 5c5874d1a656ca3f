// Bundles the dashboard's page, which the program holds as text.
import { build } from "esbuild";

async function textOf(entryPoint: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entryPoint],
    bundle: true,
    minify: true,
    format: "iife",
    target: ["chrome123", "firefox120", "safari17.5"],
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

/** The constants that src/host/dashboard/page.ts declares, for esbuild's `define`. */
export async function pageDefines(): Promise<Record<string, string>> {
  const [script, style] = await Promise.all([textOf("web/main.tsx"), textOf("web/styles/all.css")]);
  return { PAGE_SCRIPT: JSON.stringify(script), PAGE_STYLE: JSON.stringify(style) };
}
