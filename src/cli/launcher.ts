#!/usr/bin/env node
import { runProgram } from "./program-script.ts";

runProgram(__dirname);
