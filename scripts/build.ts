// Makes dist/: the program as one script with its bytecode, the two launchers, and the library.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { BYTECODE_FILE, PROGRAM_FILE } from "../src/cli/program-script.ts";
import { descriptions } from "./descriptions.ts";
import { pageDefines } from "./web.ts";

/** The commands whose start matters most. The bytecode holds what they run. */
const USUAL_COMMANDS = [
  ["up", "--", process.execPath, "--version"],
  ["plan", "-f", "examples/shop"],
  ["explain", "-f", "examples/shop", "-o", "json"],
];

/** V8 reads JSON text faster than the same data as JavaScript. */
const jsonAsText: Plugin = {
  name: "json-as-text",
  setup(builder) {
    builder.onLoad({ filter: /[\\/]generated[\\/].*\.json$/ }, ({ path }) => ({
      contents: `export default JSON.parse(${JSON.stringify(readFileSync(path, "utf8"))})`,
    }));
  },
};

const FOR_NODE: BuildOptions = { bundle: true, platform: "node", target: "node20", format: "cjs", logLevel: "warning" };

async function textOf(entryPoint: string, options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({ ...options, entryPoints: [entryPoint], write: false });
  return outputFiles.map(({ text }) => text).join("");
}

const GATEWAY_PROGRAM = JSON.stringify(
  await textOf("src/host/containers/gateway-program.ts", { ...FOR_NODE, minify: true }),
);
const WITH_ENGINE: BuildOptions = { ...FOR_NODE, external: ["libsql"], plugins: [jsonAsText, descriptions] };

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...FOR_NODE,
    entryPoints: { berth: "src/cli/launcher.ts", "kubectl-berth": "src/cli/launcher.ts" },
    outdir: "dist",
  }),
  // A module behind import() is in the script, but runs only when it is first asked for.
  build({
    ...WITH_ENGINE,
    entryPoints: ["src/cli/main.ts"],
    outfile: `dist/${PROGRAM_FILE}`,
    banner: { js: "(function (require, programUrl) {" },
    footer: { js: "})" },
    define: { GATEWAY_PROGRAM, ...(await pageDefines()), "import.meta.url": "programUrl" },
    supported: { "dynamic-import": false },
  }),
  build({
    ...WITH_ENGINE,
    entryPoints: ["src/library/index.ts"],
    outdir: "dist/library",
    format: "esm",
    splitting: true,
    define: { GATEWAY_PROGRAM },
    // Some bundled dependencies call require.
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
  }),
]);
// The launcher reads the program as ASCII, which needs no decoding. esbuild leaves comments and patterns as they are.
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync(
  `dist/${PROGRAM_FILE}`,
  readFileSync(`dist/${PROGRAM_FILE}`, "utf8").replace(/[\u0080-\uffff]/g, escaped),
);
// Node starts a CommonJS launcher sooner than a module.
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/library/package.json", '{ "type": "module" }\n');

writeFileSync(`dist/${BYTECODE_FILE}`, "");
const input = await textOf("scripts/save-bytecode.ts", FOR_NODE);
for (const command of USUAL_COMMANDS) {
  const { status, stderr } = spawnSync(process.execPath, ["--input-type=commonjs", "-", ...command], {
    input,
    encoding: "utf8",
  });
  if (status !== 0 && status !== 1) throw new Error(`berth ${command.join(" ")} failed: ${stderr}`);
}
