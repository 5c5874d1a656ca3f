import { type LoadOptions, load, type State } from "js-yaml";
import { isJsonObject, type JsonPath } from "../../base/json.ts";

/** A node of a document, with those inside it in the order of the text: in a mapping, keys and values take turns. */
export interface Outline {
  /** From 0. */
  readonly line: number;
  readonly value: unknown;
  /** Of a value that was read as a number or a boolean. */
  readonly text: string | undefined;
  readonly children: readonly Outline[];
}

/** The line of the last step that was found; and the node, if all were. */
export interface Place {
  readonly line: number;
  readonly node: Outline | undefined;
}

export function outlineOf(text: string, options: LoadOptions): Outline {
  const roots: Outline[] = [];
  const open: { line: number; start: number; children: Outline[] }[] = [];
  const blank = /(?:\s|#.*)*/y;
  const listener = (event: string, { position, line, result: value }: State): void => {
    if (event === "open") {
      // A node opens where the one before it ended.
      blank.lastIndex = position;
      const skipped = blank.exec(text)?.[0] ?? "";
      open.push({ line: line + skipped.split("\n").length - 1, start: position + skipped.length, children: [] });
      return;
    }
    const { line: first = 0, start, children = [] } = open.pop() ?? {};
    const isPlain = typeof value === "number" || typeof value === "boolean";
    // The parser first tries each node as the key of a mapping, which wraps the node in another.
    const inner = children.length === 1 && children[0]?.value === value ? children[0] : undefined;
    const node = inner ?? {
      line: first,
      value,
      text: isPlain ? text.slice(start, position).trim() : undefined,
      children,
    };
    (open.at(-1)?.children ?? roots).push(node);
  };
  load(text, { ...options, listener });
  return roots[0] ?? { line: 0, value: undefined, text: undefined, children: [] };
}

export function placeIn(root: Outline, path: JsonPath): Place {
  let place: Place = { line: root.line, node: root };
  for (const step of path) {
    const { children = [], value } = place.node ?? {};
    const isMapping = isJsonObject(value);
    const at = isMapping
      ? children.findLastIndex((key, at) => at % 2 === 0 && String(key.value) === step)
      : Number(step);
    place = { line: children[at]?.line ?? place.line, node: children[at] && children[isMapping ? at + 1 : at] };
  }
  return place;
}
