// Selectors as a URL spells them. The messages are upstream's.
import { aggregate, badRequest } from "../api/errors.ts";
import { describeFieldError, invalid } from "../api/field-error.ts";
import { checkLabelKey, checkLabelValue } from "../api/names.ts";
import { integerIn, type Requirement, type Selector } from "../api/selector.ts";

const TOKEN = /!=|==|[=!(),<>]|[^=!(),<> \t\r\n]+/g;
const END = "";

const OPERATORS = new Map([
  ["=", "In"],
  ["==", "In"],
  ["in", "In"],
  ["!=", "NotIn"],
  ["notin", "NotIn"],
  [">", "Gt"],
  ["<", "Lt"],
]);

const isWord = (token: string): boolean => /^[^=!(),<>]/.test(token);
const endsRequirement = (token: string): boolean => token === END || token === ",";

/** The tokens that are left, the next one last. */
type Tokens = string[];
const peek = (tokens: Tokens): string => tokens.at(-1) ?? END;
const take = (tokens: Tokens): string => tokens.pop() ?? END;

/** `app=web,tier in (back,front),!canary`. Throws ApiError. */
export function parseLabelSelector(text: string): Selector {
  const tokens: Tokens = [...(text.match(TOKEN) ?? [])].reverse();
  const selector: Requirement[] = [];
  if (tokens.length === 0) return selector;
  for (let expected = "!, identifier, or 'end of string'"; ; expected = "identifier after ','") {
    if (!isWord(peek(tokens)) && peek(tokens) !== "!")
      throw badRequest(`found '${peek(tokens)}', expected: ${expected}`);
    selector.push(readRequirement(tokens));
    const next = take(tokens);
    if (next === END) return selector;
    if (next !== ",") throw badRequest(`found '${next}', expected: ',' or 'end of string'`);
  }
}

function fail(why: string): never {
  throw badRequest(`unable to parse requirement: ${why}`);
}

function faultsAt(field: string, value: string, messages: readonly string[]): string[] {
  return messages.length > 0 ? [`${field}: ${describeFieldError(invalid(field, value, messages.join("; ")))}`] : [];
}

function readRequirement(tokens: Tokens): Requirement {
  const isNegated = peek(tokens) === "!" && take(tokens) === "!";
  const key = take(tokens);
  if (!isWord(key)) fail(`found '${key}', expected: identifier`);
  for (const fault of faultsAt("<nil>", key, checkLabelKey(key))) fail(fault);
  if (isNegated || endsRequirement(peek(tokens))) return { key, operator: isNegated ? "DoesNotExist" : "Exists" };

  const spelled = take(tokens);
  const operator = OPERATORS.get(spelled) ?? fail(`found '${spelled}', expected: in, notin, =, ==, !=, gt, lt`);
  const values = isWord(spelled) ? readSet(tokens) : [readValue(tokens)];
  const needsInteger = operator === "Gt" || operator === "Lt";
  const faults = values.flatMap((value, at) => [
    ...(needsInteger && integerIn(value) === undefined
      ? faultsAt(`values[${at}]`, value, ["for 'Gt', 'Lt' operators, the value must be an integer"])
      : []),
    ...faultsAt(`values[${at}][${key}]`, value, checkLabelValue(value)),
  ]);
  return faults.length > 0 ? fail(aggregate(faults)) : { key, operator, values };
}

function readValue(tokens: Tokens): string {
  if (endsRequirement(peek(tokens))) return "";
  const value = take(tokens);
  return isWord(value) ? value : fail(`found '${value}', expected: identifier`);
}

/** `(a,b)`. A place with no word in it stands for the empty value. */
function readSet(tokens: Tokens): string[] {
  if (peek(tokens) !== "(") fail(`found '${peek(tokens)}' expected: '('`);
  const values = new Set<string>();
  for (let before = take(tokens); before !== ")"; before = take(tokens)) {
    const value = isWord(peek(tokens)) ? take(tokens) : "";
    values.add(value);
    if (peek(tokens) === "," || peek(tokens) === ")") continue;
    const expected = value ? "',' or ')'" : before === "(" ? "',', ')' or identifier" : "',', or identifier";
    fail(`found '${peek(tokens)}', expected: ${expected}`);
  }
  return [...values].sort();
}

export interface FieldRequirement {
  readonly field: string;
  readonly equals: boolean;
  readonly value: string;
}

/** `spec.nodeName=n1,status.phase!=Running`. In a value, a backslash escapes `,`, `=` and itself. Throws ApiError. */
export function parseFieldSelector(text: string): FieldRequirement[] {
  return (text.match(/(?:\\.?|[^,\\])+/gs) ?? []).map((term) => {
    const [, field = "", operator, escaped = ""] = /^(.*?)(!=|==|=)(.*)$/s.exec(term) ?? [];
    if (!operator) throw badRequest(`invalid selector: '${text}'; can't understand '${term}'`);
    const value = escaped.replace(/\\.?|=/gs, (found) => {
      if (found === "=") throw badRequest("invalid field selector: unescaped character in value: 61");
      if (!/^\\[\\,=]$/.test(found)) throw badRequest(`invalid field selector: invalid escape sequence: ${found}`);
      return found.slice(1);
    });
    return { field, equals: operator !== "!=", value };
  });
}
