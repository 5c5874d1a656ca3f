import type { Command } from "commander";
import type { Scene } from "../../analysis/plan/scene.ts";
import { assumptionsOf, setStage } from "../../analysis/what-if/rehearsal.ts";
import type { Why } from "../../analysis/what-if/shortfalls.ts";
import { UserError } from "../../base/user-error.ts";
import { counted } from "../../base/wording.ts";
import { placeOf } from "../../cluster/document.ts";
import { type InputFlags, type Inputs, readInputs } from "../inputs.ts";
import { nodeGroupLines } from "../node-groups.ts";
import { progressLine } from "../progress.ts";

/** The settled cluster of a what-if. An answer that left out a refused object would be about another cluster. */
export async function readStage(flags: InputFlags): Promise<{ scene: Scene; inputs: Inputs; notes: string[] }> {
  const inputs = await readInputs(flags);
  const scene = setStage({ ...inputs, base: inputs.state });
  const [refusal, ...others] = scene.refusals;
  const more = others.length > 0 ? ` (and ${counted(others.length, "more object")}; berth plan shows them)` : "";
  if (refusal) throw new UserError(`${placeOf(refusal.document)}: ${refusal.message}${more}`);
  if (scene.setting.nodesAreAssumed) throw new UserError("the inputs hold no nodes: add some with -f or --pool");
  return { scene, inputs, notes: [...inputs.notes, ...assumptionsOf(scene.cluster.store)] };
}

export function addEvictionFlags(command: Command): Command {
  return command
    .option("--force", "let pods go that have no controller")
    .option("--delete-emptydir-data", "let pods go that have data in an emptyDir");
}

export function withProgress<Result>(
  doing: string,
  work: (onProgress: (done: number, of: number) => void) => Result,
): Result {
  const progress = progressLine();
  try {
    return work((done, of) => progress.show(`${doing}: ${done} of ${of}`));
  } finally {
    progress.end();
  }
}

const GROUPS_IN_BRIEF = 3;

export function groupLinesOf({ groups = [] }: Pick<Why, "groups">, indent: string, all: boolean): string[] {
  return nodeGroupLines(groups, indent, all ? groups.length : GROUPS_IN_BRIEF);
}
