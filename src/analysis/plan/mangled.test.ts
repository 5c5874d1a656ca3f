import fc from "fast-check";
import { expect, test } from "vitest";
import { MISTAKES } from "../../../test/plan/mistakes.ts";
import { asJson, planOf } from "../../../test/plan/planning.ts";
import { valueAt } from "../../base/json.ts";

const pathsIn = (json, path = []) =>
  json && typeof json === "object"
    ? Object.keys(json).flatMap((step) => [[...path, step], ...pathsIn(json[step], [...path, step])])
    : [];

const junk = fc.constantFrom(
  null,
  true,
  0,
  -1,
  "",
  "a b",
  "constructor",
  [],
  [null],
  {},
  { toString: 1 },
  JSON.parse('{"__proto__": [1]}'),
);

test("whatever stands in a field, a plan comes to an answer", () => {
  fc.assert(
    fc.property(fc.nat(MISTAKES.length - 1), fc.nat(), junk, (which, where, value) => {
      const objects = asJson(MISTAKES[which].objects);
      const paths = pathsIn(objects).filter((path) => path.length > 1 && !["kind", "apiVersion"].includes(path[1]));
      const path = paths[where % paths.length];
      valueAt(objects, path.slice(0, -1))[path.at(-1)] = value;
      const { rejected, findings } = planOf(objects);
      expect(rejected.length === 0 || findings.some(({ severity }) => severity === "error")).toBe(true);
    }),
    { numRuns: Number(process.env.RUNS ?? 60) },
  );
});
