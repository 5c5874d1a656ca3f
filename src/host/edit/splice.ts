// Applies a JSON Patch to YAML or JSON text by cutting and pasting, so that all else stays as it is, byte for byte.
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  type Node,
  parseDocument,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { PatchStep } from "../../analysis/findings/finding.ts";
import { pathOf } from "../../analysis/fixes/edits.ts";
import { reindented, render, type Style } from "./render.ts";

/** The text cannot be patched in place, as when the way to a field leads through an alias. */
export class SpliceError extends Error {}

type Path = readonly string[];

/** A field or list item: `start` is at its key or dash, and `end` just past its value. */
interface Entry {
  readonly key: string;
  readonly start: number;
  readonly keyEnd: number;
  readonly end: number;
  readonly value: Node | undefined;
}

/** A collection in the text. */
interface Holder {
  readonly node: YAMLMap | YAMLSeq;
  readonly entries: readonly Entry[];
  readonly style: Style;
}

/** Patches the text of one document. */
export function splice(text: string, patch: readonly PatchStep[]): string {
  return patch.reduce(applyStep, text);
}

function applyStep(text: string, step: PatchStep): string {
  const path = pathOf(step.path);
  if (step.op === "remove") return remove(text, path);
  if (step.op === "move") return move(text, pathOf(step.from), path);
  const holder = holderOf(text, path);
  const replaces = entryAt(holder, path) && (step.op === "replace" || isMap(holder.node));
  return replaces ? replace(text, path, step.value) : insert(text, path, step.value);
}

const parse = (text: string): ReturnType<typeof parseDocument> => parseDocument(text, { version: "1.1" });
const cut = (text: string, from: number, to: number, paste = ""): string =>
  text.slice(0, from) + paste + text.slice(to);
const lineStart = (text: string, at: number): number => (at > 0 ? text.lastIndexOf("\n", at - 1) + 1 : 0);
const lineEnd = (text: string, at: number): number => `${text}\n`.indexOf("\n", at);
const columnOf = (text: string, at: number): number => at - lineStart(text, at);
const startsLine = (text: string, at: number): boolean => text.slice(lineStart(text, at), at).trim() === "";

/** Just past a node's last character, without the comments and line breaks that trail it. */
function endOf(text: string, node: unknown): number {
  if (isPair(node)) return Math.max(endOf(text, node.value), endOf(text, node.key) + 1);
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  return isNode(node) ? text.slice(0, node.range?.[1]).trimEnd().length : 0;
}

/** The collection that holds the last step of a path. */
function holderOf(text: string, path: Path): Holder {
  const root = parse(text).contents;
  const isJson = isCollection(root) && root.flow === true;
  const open = (node: unknown, parent?: Holder): Holder => {
    if (!isCollection(node)) throw new SpliceError("the field is written through an alias or a merge key");
    const entries = node.items.map((item, at) => entryOf(text, item, at, node.flow === true));
    const isFlow = node.flow && (entries.length > 0 || parent?.style !== "block");
    return { node, entries, style: isJson ? "json" : isFlow ? "flow" : "block" };
  };
  return path.slice(0, -1).reduce((holder, step) => open(entryAt(holder, [step])?.value, holder), open(root));
}

function entryOf(text: string, item: unknown, at: number, inFlow: boolean): Entry {
  const [head, value] = isPair(item) ? [item.key, item.value] : [item, item];
  const [from = 0, to = 0] = (isNode(head) && head.range) || [];
  const start = isPair(item) || inFlow ? from : text.lastIndexOf("-", from - 1);
  return {
    key: isPair(item) && isScalar(head) ? (head.source ?? "") : `${at}`,
    start,
    keyEnd: isPair(item) ? to : start,
    end: endOf(text, item),
    value: isNode(value) ? value : undefined,
  };
}

const entryAt = ({ entries }: Holder, path: Path): Entry | undefined => entries.find(({ key }) => key === path.at(-1));

function existing(text: string, path: Path): { holder: Holder; entry: Entry } {
  const holder = holderOf(text, path);
  const entry = entryAt(holder, path);
  if (!entry) throw new SpliceError("the field comes from a merge key");
  return { holder, entry };
}

/** A whole entry as text, to stand at a column. */
function entryText({ node, style, entries }: Holder, key: string, value: unknown, column: number): string {
  if (style === "block" && !isMap(node)) {
    // A new item is written like the one before it.
    const last = entries.at(-1)?.value;
    return `- ${render(value, isCollection(last) && last.flow ? "flow" : "block", column + 2)}`;
  }
  const text = render(isMap(node) ? { [key]: value } : [value], style, column);
  return style === "block" ? text : text.slice(1, -1);
}

function replace(text: string, path: Path, value: unknown): string {
  const { holder, entry } = existing(text, path);
  const old = entry.value;
  const [from = entry.end] = old?.range ?? [];
  const isInline = from < entry.end && (isCollection(old) ? old.flow : typeof value !== "object");
  if (!isInline)
    return cut(text, entry.start, entry.end, entryText(holder, entry.key, value, columnOf(text, entry.start)));
  const style = holder.style === "block" && isCollection(old) ? "flow" : holder.style;
  const wasQuoted = isScalar(old) && old.type === "QUOTE_DOUBLE" && typeof value === "string";
  return cut(text, from, entry.end, render(value, wasQuoted ? "json" : style, columnOf(text, entry.start)));
}

function insert(text: string, path: Path, value: unknown): string {
  const holder = holderOf(text, path);
  return paste(text, holder, path, (column) => entryText(holder, path.at(-1) ?? "", value, column));
}

/** Puts an entry before the list item that has its position, or else at the end. */
function paste(text: string, holder: Holder, path: Path, entryAtColumn: (column: number) => string): string {
  const { node, entries, style } = holder;
  const next = isMap(node) ? undefined : entryAt(holder, path);
  const neighbour = next ?? entries.at(-1);
  if (!neighbour && style === "block") {
    // An empty `{}` or `[]` gives way to a block.
    const { holder: parent, entry } = existing(text, path.slice(0, -1));
    const column = columnOf(text, entry.start) + (isMap(node) || !isMap(parent.node) ? 2 : 0);
    if (!isMap(parent.node)) return cut(text, entry.start + 1, entry.end, ` ${entryAtColumn(column)}`);
    return cut(text, entry.keyEnd, entry.end, `:\n${" ".repeat(column)}${entryAtColumn(column)}`);
  }
  if (!neighbour) {
    const inside = (node.range?.[0] ?? 0) + 1;
    return cut(text, inside, inside, entryAtColumn(0));
  }
  const column = columnOf(text, neighbour.start);
  const newLine = `\n${" ".repeat(column)}`;
  const separator = style === "block" ? newLine : `,${startsLine(text, neighbour.start) ? newLine : " "}`;
  if (next) return cut(text, next.start, next.start, entryAtColumn(column) + separator);
  const end = style === "block" ? lineEnd(text, neighbour.end) : neighbour.end;
  return cut(text, end, end, separator + entryAtColumn(column));
}

function remove(text: string, path: Path): string {
  const { holder, entry } = existing(text, path);
  const { entries, style, node } = holder;
  const [before, after] = [entries[entries.indexOf(entry) - 1], entries[entries.indexOf(entry) + 1]];
  if (!before && !after) return replace(text, path.slice(0, -1), isMap(node) ? {} : []);
  if (style === "block" && startsLine(text, entry.start)) {
    return cut(text, lineStart(text, entry.start), lineEnd(text, entry.end) + 1);
  }
  return after ? cut(text, entry.start, after.start) : cut(text, before?.end ?? entry.start, entry.end);
}

function move(text: string, from: Path, to: Path): string {
  const { holder, entry } = existing(text, from);
  const key = render(to.at(-1), holder.style);
  const isSibling = `${from.slice(0, -1)}` === `${to.slice(0, -1)}`;
  if (isSibling && isMap(holder.node) && !entryAt(holder, to)) return cut(text, entry.start, entry.keyEnd, key);

  const value: unknown = entry.value?.toJS(parse(text)) ?? null;
  const without = remove(text, from);
  const target = holderOf(without, to);
  if (isMap(target.node) && entryAt(target, to)) return replace(without, to, value);
  if (![holder, target].every(({ node, style }) => style === "block" && isMap(node))) return insert(without, to, value);
  // Between block maps the lines themselves move, with their comments.
  const lines = key + text.slice(entry.keyEnd, lineEnd(text, entry.end));
  return paste(without, target, to, (column) => reindented(lines, column - columnOf(text, entry.start)));
}
