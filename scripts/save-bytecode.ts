// Runs one command of the built program, and adds the functions that it compiled to the saved bytecode.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { BYTECODE_FILE, runProgram } from "../src/cli/program-script.ts";

const script = runProgram(resolve("dist"));
process.on("exit", () => writeFileSync(resolve("dist", BYTECODE_FILE), script.createCachedData()));
