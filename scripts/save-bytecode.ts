// Runs one command of the built program, and adds the functions that it compiled to the saved bytecode.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import v8 from "node:v8";
import { BYTECODE_FILE, runProgram } from "../src/cli/program-script.ts";

// V8 would refuse, at the next start, bytecode that was saved after a change of its flags.
v8.setFlagsFromString = () => {};
const script = runProgram(resolve("dist"));
process.on("exit", () => writeFileSync(resolve("dist", BYTECODE_FILE), script.createCachedData()));
