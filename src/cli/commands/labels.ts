import type { Command } from "commander";
import { isBroken, wiringOf } from "../../analysis/labels/wiring.ts";
import { play } from "../../analysis/plan/play.ts";
import { startOf } from "../../analysis/plan/start.ts";
import { placeOf } from "../../cluster/document.ts";
import { type AnswerFlags, addAnswerFlags, giveAnswer } from "../answer.ts";
import { runsAsKubectlPlugin } from "../inputs.ts";
import { readPlanInputs } from "../plan/flags.ts";
import { wiringLines } from "../plan/wiring.ts";

export function register(program: Command): void {
  addAnswerFlags(program.command("labels").description("Draw which selector picks which pods")).action(run);
}

async function run(flags: AnswerFlags): Promise<void> {
  const inputs = await readPlanInputs(flags);
  const { cluster, setting, documents, base } = startOf(inputs);
  const isScoped = !flags.filename && !flags.allNamespaces && (flags.namespace !== undefined || runsAsKubectlPlugin());
  const scene = play(cluster, setting, documents, base);
  const wiring = wiringOf(scene, isScoped ? (inputs.namespace ?? "default") : undefined);
  await giveAnswer(flags, {
    isBadNews:
      wiring.services.some(({ links }) => links.length > 0 && links.every(isBroken)) ||
      wiring.workloads.some(({ differences }) => differences.length > 0),
    notes: [
      ...(inputs.notes ?? []),
      ...scene.refusals.map(({ document, message }) => `${placeOf(document)}: ${message}`),
    ],
    json: () => wiring,
    lines: () => wiringLines(wiring, flags.all),
  });
}
