// Kubernetes' regular expressions are RE2's. This respells one for JavaScript, and refuses what RE2 refuses.
import { entryOf } from "../base/collections.ts";
import { memoize } from "../base/memoize.ts";
import { steadyTest } from "./steady-match.ts";

/** Its message is upstream's. */
class PatternError extends Error {
  constructor(why: string, part: string) {
    super(`error parsing regexp: ${why}: \`${part}\``);
  }
}

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7f",
  blank: "\\t ",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\x2f:-@\\x5b-`\\x7b-~",
  space: "\\t-\\r ",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};

const MOST_REPEATS = 1000;
const ESCAPE = String.raw`\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[pP].|\\.`;
const CLASS = String.raw`\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]`;
const TOKENS = String.raw`${ESCAPE}|${CLASS}|\(\?(?:[=!]|<[=!]|P?<\w+>|[-imsU]+[:)])|\{\d+,?\d*\}|[[\]{}]`;
const TOKENS_IN_CLASS = String.raw`(?<=\\[dDsSwW])-|-(?=\\[dDsSwW])|\[:\w+:\]|${ESCAPE}|[[\]]`;

const literal = (text: string): string =>
  text.replace(/[^\w\x80-\uffff]/g, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`);

function respellEscape(token: string): string {
  const [, letter = "", rest = ""] = /^\\(.)(.*)$/su.exec(token) ?? [];
  if (letter === "Q") return literal(rest.replace(/\\E$/, ""));
  if (letter === "p" || letter === "P") {
    const name = rest.replace(/[{}]/g, "");
    return `\\${letter}{${name.length > 2 && name !== "Any" ? `Script=${name}` : name}}`;
  }
  if (letter === "x") return rest ? `\\u${rest}` : token;
  if (letter === "A") return "^";
  if (letter === "z") return "$";
  if (letter === "a") return "\\x07";
  if (/[bBdDfnrsStvwW0]/.test(letter)) return token;
  if (/[A-Za-z\d]/.test(letter)) throw new PatternError("invalid escape sequence", token);
  return literal(letter);
}

function respellClass(token: string): string {
  const opening = token.startsWith("[^") ? "[^" : "[";
  const inside = token.slice(opening.length, -1).replace(new RegExp(TOKENS_IN_CLASS, "gsu"), (part) => {
    if (part.startsWith("[:")) return POSIX_CLASSES[part.slice(2, -2)] ?? part;
    return part.startsWith("\\") ? respellEscape(part) : literal(part);
  });
  return `${opening}${inside}]`;
}

function checkedRepeat(token: string): string {
  if (token.match(/\d+/g)?.some((count) => Number(count) > MOST_REPEATS))
    throw new PatternError("invalid repeat count", token);
  return token;
}

/** Node 20 has no flags for a part of a pattern, so a flag anywhere holds for the whole. */
function translate(pattern: string): RegExp {
  const flags = new Set("u");
  const source = pattern.replace(new RegExp(TOKENS, "gsu"), (token: string, at: number) => {
    if (token === "[") throw new PatternError("missing closing ]", pattern.slice(at));
    if (token.length === 1) return literal(token);
    if (token.startsWith("\\")) return respellEscape(token);
    if (token.startsWith("[")) return respellClass(token);
    if (token.startsWith("{")) return checkedRepeat(token);
    if (/[=!]$/.test(token)) throw new PatternError("invalid or unsupported Perl syntax", token);
    if (token.endsWith(">")) return "(";
    for (const flag of token.split("-", 1).join("")) if ("ims".includes(flag)) flags.add(flag);
    return token.endsWith(":") ? "(?:" : "";
  });
  try {
    return new RegExp(source, [...flags].join(""));
  } catch (error) {
    const why = `${error}`.replace(/^.*: /s, "").toLowerCase();
    throw new PatternError(why === "unterminated group" ? "missing closing )" : why, pattern);
  }
}

const MOST_PATTERNS = 5000;
const patterns = new Map<string, RegExp>();

/** For a pattern that has no fault. */
export function compilePattern(pattern: string): RegExp {
  if (patterns.size >= MOST_PATTERNS) patterns.clear();
  return entryOf(patterns, pattern, () => translate(pattern));
}

const testOf = memoize(steadyTest);

export const matchesPattern = (pattern: string, text: string): boolean => testOf(compilePattern(pattern))(text);

export function faultOfPattern(pattern: string): string | undefined {
  try {
    return void compilePattern(pattern);
  } catch (error) {
    if (error instanceof PatternError) return error.message;
    throw error;
  }
}
