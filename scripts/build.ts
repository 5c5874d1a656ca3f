// Bundles the programs and the library into dist/. Heavy dependencies land in chunks of their own, loaded when needed.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { build, type Plugin } from "esbuild";
import { descriptions } from "./descriptions.ts";

/** V8 reads JSON text faster than the same data as JavaScript. */
const jsonAsText: Plugin = {
  name: "json-as-text",
  setup(builder) {
    builder.onLoad({ filter: /[\\/]generated[\\/].*\.json$/ }, ({ path }) => ({
      contents: `export default JSON.parse(${JSON.stringify(readFileSync(path, "utf8"))})`,
    }));
  },
};

/** A program that Berth hands to a container as text. */
async function programText(entryPoint: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entryPoint],
    bundle: true,
    minify: true,
    platform: "node",
    format: "cjs",
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

const commands = readdirSync("src/cli/commands").map((file) => basename(file, ".ts"));

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { berth: "src/cli/main.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["libsql"],
  define: {
    COMMAND_NAMES: JSON.stringify(commands),
    GATEWAY_PROGRAM: JSON.stringify(await programText("src/host/containers/gateway-program.ts")),
  },
  // Some bundled dependencies call require.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  plugins: [jsonAsText, descriptions],
  logLevel: "warning",
});
