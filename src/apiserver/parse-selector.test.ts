import fc from "fast-check";
import { expect, test } from "vitest";
import { ApiError, attempt } from "../api/errors.ts";
import { formatRequirement, matches } from "../api/selector.ts";
import { parseFieldSelector, parseLabelSelector } from "./parse-selector.ts";

test.each([
  ["", true],
  ["app=web,tier in (back, front),!canary", true],
  ["app==web , n>2,n<4", true],
  ["app!=web", false],
  ["in=", true],
  ["in in ()", true],
  ["tier notin (,front)", false],
])("%j selects: %s", (text, selects) => {
  expect(matches(parseLabelSelector(text), { app: "web", tier: "front", n: "3", in: "" })).toBe(selects);
});

// Recorded from Kubernetes 1.34.3.
test.each([
  ["a in b", "unable to parse requirement: found 'b' expected: '('"],
  ["a in (b", "unable to parse requirement: found '', expected: ',' or ')'"],
  ["a in (=", "unable to parse requirement: found '=', expected: ',', ')' or identifier"],
  ["a in (b,=", "unable to parse requirement: found '=', expected: ',', or identifier"],
  ["a=b=c", "found '=', expected: ',' or 'end of string'"],
  ["a>b", `unable to parse requirement: values[0]: Invalid value: "b": for 'Gt', 'Lt' operators, the value must be`],
  ["a b", "unable to parse requirement: found 'b', expected: in, notin, =, ==, !=, gt, lt"],
  ["=a", "found '=', expected: !, identifier, or 'end of string'"],
  ["a,", "found '', expected: identifier after ','"],
  ["a===b", "unable to parse requirement: found '=', expected: identifier"],
  ["-a=b", 'unable to parse requirement: <nil>: Invalid value: "-a": name part must consist of'],
  ["a=-b", 'unable to parse requirement: values[0][a]: Invalid value: "-b": a valid label must be'],
])("the label selector %j is refused as upstream does", (text, message) => {
  expect(() => parseLabelSelector(text)).toThrow(message);
});

test.each([
  ["a", "invalid selector: 'a'; can't understand 'a'"],
  ["a=b=c", "invalid field selector: unescaped character in value: 61"],
  ["a=b\\x", "invalid field selector: invalid escape sequence: \\x"],
])("the field selector %j is refused as upstream does", (text, message) => {
  expect(() => parseFieldSelector(text)).toThrow(message);
});

test("any value survives being escaped in a field selector", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."a,=\\! ") }), (value) => {
      const text = `a!=${value.replace(/[,=\\]/g, "\\$&")},b==`;
      expect(parseFieldSelector(text)).toEqual([
        { field: "a", equals: false, value },
        { field: "b", equals: true, value: "" },
      ]);
    }),
  );
});

test("any text is refused, or is a selector that reads the same once printed", () => {
  const pieces = fc.constantFrom("a", "1", " in ", " notin ", "(", ")", ",", "=", "!", ">", " ", "\\", "é", "\0");
  const property = fc.property(fc.string({ unit: pieces, maxLength: 8 }), (text) => {
    expect(attempt(() => parseFieldSelector(text))).toBeTypeOf("object");
    const selector = attempt(() => parseLabelSelector(text));
    if (selector instanceof ApiError) expect(selector.code).toBe(400);
    else expect(parseLabelSelector(selector.map(formatRequirement).join(","))).toEqual(selector);
  });
  fc.assert(property, { numRuns: 5000 });
});
