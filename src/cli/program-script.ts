import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

export const PROGRAM_FILE = "program.cjs";
export const BYTECODE_FILE = "program.bytecode";

/**
 * Runs the bundled program with the bytecode that the build saved, which halves the time that Berth adds to Node's
 * start. V8 ignores bytecode that another version of it made.
 */
export function runProgram(folder: string): Script {
  const filename = join(folder, PROGRAM_FILE);
  const script = new Script(readFileSync(filename, "latin1"), {
    filename,
    cachedData: readFileSync(join(folder, BYTECODE_FILE)),
  });
  script.runInThisContext()(createRequire(filename), pathToFileURL(filename).href);
  return script;
}
