// What the commands that answer a question have in common: their output flags, and the way out.
import { once } from "node:events";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ApiError, attempt } from "../api/errors.ts";
import type { Selector } from "../api/selector.ts";
import { parseLabelSelector } from "../apiserver/parse-selector.ts";
import { EXIT } from "./exit-status.ts";
import { addInputFlags, type InputFlags } from "./inputs.ts";
import { withRemarks } from "./node-groups.ts";
import { paint, printable } from "./terminal.ts";

export interface AnswerFlags extends InputFlags {
  readonly output: "text" | "json" | "html";
  readonly all?: boolean | undefined;
  readonly allNamespaces?: boolean | undefined;
  readonly selector?: Selector | undefined;
}

export function addAnswerFlags(command: Command, ...moreFormats: AnswerFlags["output"][]): Command {
  return addInputFlags(command)
    .addOption(
      new Option("-o, --output <format>", "the form of the answer")
        .choices(["text", "json", ...moreFormats])
        .default("text"),
    )
    .option("-A, --all-namespaces", "as kubectl berth: look beyond the context's namespace")
    .option("--all", "in text, shorten nothing");
}

export interface Answer {
  readonly isBadNews: boolean;
  /** What limits the answer. It goes to stderr, and into the JSON. */
  readonly notes: readonly string[];
  /** Its lists may be made as they are written. */
  json(): object;
  lines(): readonly string[];
}

export async function giveAnswer({ output }: AnswerFlags, { isBadNews, notes, json, lines }: Answer): Promise<void> {
  process.exitCode = isBadNews ? EXIT.badNews : EXIT.allIsWell;
  for (const note of notes) console.error(printable(note));
  for (const piece of output === "json" ? jsonPieces({ ...json(), notes }) : [`${lines().join("\n")}\n`]) {
    if (!process.stdout.write(piece)) await once(process.stdout, "drain");
  }
}

/** One item to a line, because every pod against every node can be more than one string holds. */
function* jsonPieces(answer: object): Generator<string> {
  let before = "{";
  for (const [key, value] of Object.entries(answer)) {
    if (value === undefined) continue;
    yield `${before}\n  ${JSON.stringify(key)}: `;
    before = ",";
    if (typeof value === "object" && value && Symbol.iterator in value) {
      let opening = "[";
      for (const item of value) {
        yield `${opening}\n    ${JSON.stringify(item)}`;
        opening = ",";
      }
      yield opening === "[" ? "[]" : "\n  ]";
    } else yield JSON.stringify(value);
  }
  yield "\n}\n";
}

const MARKS = { good: ["green", "✓"], warning: ["yellow", "!"], error: ["red", "✗"] } as const;

export function headline(mark: keyof typeof MARKS, text: string, remark?: string): string {
  const [colour, sign] = MARKS[mark];
  return withRemarks([[`${paint(colour, sign)} ${paint("bold", printable(text))}`, remark && printable(remark)]]).join(
    "",
  );
}

/** Blocks of lines, an empty line apart. */
export function spaced(blocks: readonly (readonly string[])[]): string[] {
  return blocks.flatMap((block) => (block.length > 0 ? ["", ...block] : [])).slice(1);
}

/** The lines of the first few items, and one for the rest. */
export function shortened<Item>(
  items: readonly Item[],
  most: number,
  indent: string,
  linesOf: (item: Item) => string[],
): string[] {
  const shown = items.length > most + 1 ? items.slice(0, most) : items;
  const rest = items.length - shown.length;
  return [
    ...shown.flatMap(linesOf),
    ...(rest > 0 ? [paint("dim", `${indent}and ${rest} more (--all shows them)`)] : []),
  ];
}

/** The label selector of `-l`. */
export function selectorFlag(text: string): Selector {
  const selector = attempt(() => parseLabelSelector(text));
  if (selector instanceof ApiError) throw new InvalidArgumentError(selector.message);
  return selector;
}
