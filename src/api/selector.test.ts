import fc from "fast-check";
import { test } from "vitest";
import { parseLabelSelector } from "../apiserver/parse-selector.ts";
import { formatSelector, matches, selectorOf } from "./selector.ts";

const key = fc.constantFrom("app", "tier", "example.com/zone", "constructor");
const value = fc.constantFrom("a", "b", "c");
const labels = fc.dictionary(key, value);
const expression = fc.oneof(
  fc.record({ key, operator: fc.constantFrom("In", "NotIn"), values: fc.uniqueArray(value, { minLength: 1 }) }),
  fc.record({ key, operator: fc.constantFrom("Exists", "DoesNotExist") }),
);
const selector = fc.record({ matchLabels: labels, matchExpressions: fc.array(expression, { maxLength: 3 }) });
const picks = (given, of) => matches(selectorOf(given), of);

test("an absent selector picks nothing, an empty one everything, and a label set picks itself", () => {
  fc.assert(fc.property(labels, (of) => !picks(undefined, of) && picks({}, of) && picks({ matchLabels: of }, of)));
});

test("each operator picks exactly what its opposite leaves", () => {
  const opposite = { In: "NotIn", NotIn: "In", Exists: "DoesNotExist", DoesNotExist: "Exists" };
  fc.assert(
    fc.property(expression, labels, (one, of) => {
      const other = { ...one, operator: opposite[one.operator] };
      return picks({ matchExpressions: [one] }, of) !== picks({ matchExpressions: [other] }, of);
    }),
  );
});

test("a selector picks what all of its parts pick", () => {
  fc.assert(
    fc.property(selector, labels, ({ matchLabels, matchExpressions }, of) => {
      const byLabels = Object.entries(matchLabels).every(([name, wanted]) => of[name] === wanted);
      const byExpressions = matchExpressions.every((each) => picks({ matchExpressions: [each] }, of));
      return picks({ matchLabels, matchExpressions }, of) === (byLabels && byExpressions);
    }),
  );
});

test("a selector means the same after it is written as text and parsed again", () => {
  fc.assert(
    fc.property(
      selector,
      labels,
      (given, of) => matches(parseLabelSelector(formatSelector(given)), of) === picks(given, of),
    ),
    { numRuns: 500 },
  );
});
