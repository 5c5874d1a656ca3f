import { LIMITS } from "../../base/limits.ts";
import { overloadsOf } from "./library/all.ts";
import { SourceError, type Token, tokenize } from "./tokens.ts";
import type { Value } from "./values.ts";

/** An entry of a list (without a key) or of a map. An optional one is left out when it holds nothing. */
export interface Entry {
  readonly key?: Node | undefined;
  readonly value: Node;
  readonly optional: boolean;
}

/** An operator is a call of `_+_`; a method, a call of `.size` with its receiver first. */
export type Node = { readonly at: number } & (
  | { readonly op: "literal"; readonly value: Value }
  | { readonly op: "name"; readonly name: string }
  | { readonly op: "field" | "has"; readonly target: Node; readonly name: string; readonly optional?: boolean }
  | { readonly op: "index"; readonly target: Node; readonly key: Node; readonly optional: boolean }
  | { readonly op: "call"; readonly name: string; readonly args: readonly Node[] }
  | { readonly op: "&&" | "||"; readonly left: Node; readonly right: Node }
  | { readonly op: "?"; readonly test: Node; readonly yes: Node; readonly no: Node }
  | { readonly op: "list" | "map"; readonly entries: readonly Entry[] }
  | Loop
);

/** A macro that binds one or two names, such as `items.all(item, …)`. */
export interface Loop {
  readonly op: "loop";
  readonly macro: string;
  readonly range: Node;
  readonly names: readonly string[];
  readonly filter: Node | undefined;
  readonly body: Node;
}

/** For each macro and number of arguments, how many of them are names. */
const MACROS: Readonly<Record<string, number>> = {
  "all/2": 1,
  "all/3": 2,
  "exists/2": 1,
  "exists/3": 2,
  "exists_one/2": 1,
  "exists_one/3": 2,
  "existsOne/2": 1,
  "existsOne/3": 2,
  "map/2": 1,
  "map/3": 1,
  "filter/2": 1,
  "optMap/2": 1,
  "optFlatMap/2": 1,
  "transformList/3": 2,
  "transformList/4": 2,
  "transformMap/3": 2,
  "transformMap/4": 2,
  "transformMapEntry/3": 2,
  "transformMapEntry/4": 2,
};

/** From the loosest binding to the tightest. */
const OPERATORS = [["||"], ["&&"], ["==", "!=", "<", "<=", ">", ">=", "in"], ["+", "-"], ["*", "/", "%"]];

const OPERANDS =
  "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}";

/** Throws SourceError. */
export function parse(source: string): Node {
  return new Parser(source).whole();
}

class Parser {
  readonly #tokens: readonly Token[];
  readonly #end: Token;
  #position = 0;
  #depth = 0;

  constructor(source: string) {
    this.#tokens = tokenize(source);
    this.#end = { kind: "end", text: "<EOF>", at: source.length };
  }

  whole(): Node {
    const node = this.#expression();
    return this.#next === this.#end ? node : this.#refuse("<EOF>");
  }

  get #next(): Token {
    return this.#tokens[this.#position] ?? this.#end;
  }

  #take(...symbols: readonly string[]): Token | undefined {
    const token = this.#next;
    if (token.kind !== "symbol" || !symbols.includes(token.text)) return undefined;
    this.#position++;
    return token;
  }

  #expect(symbol: string): Token {
    return this.#take(symbol) ?? this.#refuse(`'${symbol}'`);
  }

  #refuse(expected: string): never {
    const { text, at } = this.#next;
    throw new SourceError(`Syntax error: mismatched input '${text}' expecting ${expected}`, at);
  }

  /** Counts each level of the tree, so that nothing that walks it can run out of stack. */
  #descend(): void {
    if (++this.#depth > 2 * LIMITS.nestingDepth) throw new SourceError("max recursion depth exceeded", this.#next.at);
  }

  #expression(): Node {
    const depth = this.#depth;
    this.#descend();
    let node = this.#binary(0);
    const mark = this.#take("?");
    if (mark) {
      const yes = this.#binary(0);
      this.#expect(":");
      node = { op: "?", at: mark.at, test: node, yes, no: this.#expression() };
    }
    this.#depth = depth;
    return node;
  }

  #binary(level: number): Node {
    const symbols = OPERATORS[level];
    if (!symbols) return this.#unary();
    const depth = this.#depth;
    let left = this.#binary(level + 1);
    for (let token = this.#take(...symbols); token; token = this.#take(...symbols)) {
      this.#descend();
      const [{ text, at }, right] = [token, this.#binary(level + 1)];
      const name = text === "in" ? "@in" : `_${text}_`;
      left =
        text === "&&" || text === "||" ? { op: text, at, left, right } : { op: "call", at, name, args: [left, right] };
    }
    this.#depth = depth;
    return left;
  }

  #unary(): Node {
    const depth = this.#depth;
    this.#descend();
    const sign = this.#take("!", "-");
    let node: Node = sign ? { op: "call", at: sign.at, name: `${sign.text}_`, args: [this.#unary()] } : this.#primary();
    for (let token = this.#take(".", "["); token; token = this.#take(".", "[")) {
      this.#descend();
      node = token.text === "." ? this.#member(node, token.at) : this.#index(node, token.at);
    }
    this.#depth = depth;
    return node;
  }

  #index(target: Node, at: number): Node {
    const optional = this.#take("?") !== undefined;
    const key = this.#expression();
    this.#expect("]");
    return { op: "index", at, target, key, optional };
  }

  #member(target: Node, at: number): Node {
    const optional = this.#take("?") !== undefined;
    const name = this.#name("IDENTIFIER");
    const opening = this.#take("(");
    if (!opening) return { op: "field", at, target, name, optional };
    const args = this.#items(")", () => this.#expression());
    const qualified = target.op === "name" ? `${target.name}.${name}` : "";
    if (overloadsOf(qualified).length > 0) return { op: "call", at: opening.at, name: qualified, args };
    return (
      loopOf(name, target, args, opening.at) ?? {
        op: "call",
        at: opening.at,
        name: `.${name}`,
        args: [target, ...args],
      }
    );
  }

  #primary(): Node {
    const { value, at } = this.#next;
    if (value !== undefined) {
      this.#position++;
      return { op: "literal", at, value };
    }
    if (this.#take("[")) return { op: "list", at, entries: this.#items("]", () => this.#entry(false)) };
    if (this.#take("{")) return { op: "map", at, entries: this.#items("}", () => this.#entry(true)) };
    if (this.#take("(")) {
      const inner = this.#expression();
      this.#expect(")");
      return inner;
    }
    const name = this.#name(OPERANDS);
    const opening = this.#take("(");
    if (!opening) return { op: "name", at, name };
    const args = this.#items(")", () => this.#expression());
    const [tested] = args;
    if (name !== "has" || args.length !== 1) return { op: "call", at: opening.at, name, args };
    if (tested?.op !== "field") throw new SourceError("invalid argument to has() macro", tested?.at ?? at);
    return { ...tested, op: "has", at: opening.at };
  }

  #name(expected: string): string {
    const { kind, text } = this.#next;
    if (kind !== "name") this.#refuse(expected);
    this.#position++;
    return text;
  }

  #entry(isKeyed: boolean): Entry {
    const optional = this.#take("?") !== undefined;
    const key = isKeyed ? this.#expression() : undefined;
    if (isKeyed) this.#expect(":");
    return { key, value: this.#expression(), optional };
  }

  #items<Item>(closing: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.#take(closing)) {
      items.push(item());
      if (!this.#take(",") && this.#next.text !== closing) this.#refuse(`{'${closing}', ','}`);
    }
    return items;
  }
}

function loopOf(macro: string, range: Node, args: readonly Node[], at: number): Node | undefined {
  const count = MACROS[`${macro}/${args.length}`];
  const body = args.at(-1);
  if (!count || !body) return undefined;
  const names = args.slice(0, count).map((node) => {
    if (node.op !== "name") throw new SourceError("argument must be a simple name", node.at);
    return node.name;
  });
  return { op: "loop", at, macro, range, names, filter: args.length > count + 1 ? args[count] : undefined, body };
}
