import type { Command } from "commander";
import type { PlanInputs } from "../../analysis/plan/start.ts";
import { UserError } from "../../base/user-error.ts";
import { addInputFlags, type InputFlags, loadOptionsOf, readFileInputs, readInputs, repeated } from "../inputs.ts";

export interface PlanInputFlags extends InputFlags {
  readonly base?: readonly string[] | undefined;
}

export function addPlanInputFlags(command: Command): Command {
  return addInputFlags(command).option(
    "--base <path>",
    "the state before, as files or a snapshot: report only what the inputs change (repeatable)",
    repeated,
  );
}

/** Reads the inputs, and the state that they update: a live cluster, a snapshot, or files. */
export async function readPlanInputs(flags: PlanInputFlags): Promise<PlanInputs> {
  if (flags.base?.includes("-") && flags.filename?.includes("-"))
    throw new UserError("stdin can be the inputs or the base, but not both");
  const inputs = await readInputs(flags);
  const base = flags.base && (await readFileInputs({ ...flags, filename: flags.base, pool: [] }));
  if (base?.origin && inputs.origin)
    throw new UserError("there are two clusters to start from: leave out the snapshot of --base, or the other");
  const state = base?.origin ? base : inputs;
  return {
    documents: inputs.documents,
    base: [...state.state, ...(base?.documents ?? [])],
    namespace: inputs.namespace,
    namespacesAreKnown: state.origin ? loadOptionsOf(state).namespacesAreKnown : undefined,
    options: state.options,
    notes: [...inputs.notes, ...(base?.notes ?? [])],
  };
}
