import fc from "fast-check";
import { expect, test } from "vitest";
import { faultOfPattern, matchesPattern } from "./pattern.ts";

test.each([
  ["(?i)^abc$", "ABC"],
  ["^[[:alpha:]]\\-[\\w-.]+\\z", "a-b.c"],
  ["^\\pL\\p{Greek}.$", "éα😀"],
  ["^(?P<all>\\Qa.b\\E)$", "a.b"],
  ["^a{,3}[]]}$", "a{,3}]}"],
])("RE2's %s matches %s", (pattern, text) => expect(matchesPattern(pattern, text)).toBe(true));

test.each([
  ["(?=a)", "invalid or unsupported Perl syntax: `(?=`"],
  ["(a)\\1", "invalid escape sequence: `\\1`"],
  ["[a", "missing closing ]: `[a`"],
  ["(a", "missing closing ): `(a`"],
  ["(a){1001}", "invalid repeat count: `{1001}`"],
])("%s is refused", (pattern, fault) => expect(faultOfPattern(pattern)).toBe(`error parsing regexp: ${fault}`));

test("a pattern that makes backtracking explode gives its answer", () => {
  for (const pattern of ["^(a+)+$", "^([a-z]{1,63}\\.?)*$", "^(a|aa)*$"]) {
    expect([matchesPattern(pattern, "a".repeat(500)), matchesPattern(pattern, `${"a".repeat(500)}!`)]).toEqual([
      true,
      false,
    ]);
  }
});

test("patterns with repeated groups match as the engine would have them", () => {
  const quantifier = fc.constantFrom("", "*", "+", "?", "{2}", "{1,2}", "{2,}", "*?");
  const part = fc.oneof(
    fc.constantFrom("^", "$", "|", "\\b"),
    fc.tuple(fc.constantFrom("a", "b", ".", "[^a]", "\\)"), quantifier).map((pair) => pair.join("")),
  );
  const run = fc.array(part, { maxLength: 3 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(run, run, quantifier, run, fc.stringMatching(/^[ab)]{0,6}$/), (before, inside, times, after, text) => {
      const pattern = `${before}(${inside})${times}${after}`;
      expect(matchesPattern(pattern, text)).toBe(new RegExp(pattern).test(text));
    }),
    { numRuns: 2000 },
  );
});
