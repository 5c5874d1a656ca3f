import fc from "fast-check";
import { dump, load } from "js-yaml";
import { expect, test } from "vitest";
import { patched, patchFor } from "../../analysis/fixes/edits.ts";
import { valueAt } from "../../base/json.ts";
import { SpliceError, splice } from "./splice.ts";

const edited = (text, ...edits) => splice(text, patchFor(load(text), edits));

test.each([
  ["a value, beside its comment", "a: 1  # why\nb: 2\n", { set: ["a"], to: "yes" }, 'a: "yes"  # why\nb: 2\n'],
  [
    "a new field, after the last one's comment",
    "a:\n  b: 1 # why\nc: 2\n",
    { set: ["a", "d"], to: 3 },
    "a:\n  b: 1 # why\n  d: 3\nc: 2\n",
  ],
  ["a new field in a flow map", "a: {b: 1}\n", { set: ["a", "c"], to: "x,y" }, 'a: {b: 1, c: "x,y"}\n'],
  [
    "an item like the one before",
    "a:\n  - {b: 1}\n",
    { append: ["a"], item: { b: 2 } },
    "a:\n  - {b: 1}\n  - {b: 2}\n",
  ],
  ["the field on an item's dash", "a:\n- b: 1\n  c: 2\n", { remove: ["a", 0, "b"] }, "a:\n- c: 2\n"],
  [
    "a key, keeping its value's text",
    "a:\n  b: 1.10 # why\n",
    { move: ["a", "b"], to: ["a", "c"] },
    "a:\n  c: 1.10 # why\n",
  ],
  [
    "a block, with its comments, into a new parent",
    "a:\n  b: # why\n    # how\n    c: 1\n  d: 2\n",
    { move: ["a", "b"], to: ["e", "b"] },
    "a:\n  d: 2\ne:\n  b: # why\n    # how\n    c: 1\n",
  ],
  [
    "JSON",
    '{\n  "a": {\n    "b": 1\n  }\n}\n',
    { set: ["a", "c"], to: { d: "e" } },
    '{\n  "a": {\n    "b": 1,\n    "c": {"d": "e"}\n  }\n}\n',
  ],
])("it edits %s", (_, before, edit, after) => {
  expect(edited(before, edit)).toBe(after);
});

test("it refuses to edit through an alias", () => {
  expect(() => edited("a: &x {b: 1}\nc: *x\n", { set: ["c", "b"], to: 2 })).toThrow(SpliceError);
});

const key = fc.constantFrom("a", "b", "c", "x.io/y");
const { map, value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(1, true, "on", "two words", "a: b", "", "-x", "one\ntwo\n"),
    tie("map"),
    fc.array(tie("value"), { maxLength: 3 }),
  ),
  map: fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
}));
const pathsIn = (json, path = []) =>
  typeof json === "object"
    ? Object.keys(json).flatMap((step) =>
        [[...path, Array.isArray(json) ? Number(step) : step]].flatMap((at) => [at, ...pathsIn(json[step], at)]),
      )
    : [];
const layout = fc.constantFrom(
  (json) => dump(json),
  (json) => dump(json, { flowLevel: 2, noArrayIndent: true }),
  (json) => JSON.stringify(json, null, 2),
);

test("any edit of any layout reads back as the patched value", () => {
  fc.assert(
    fc.property(
      map,
      layout,
      fc.nat(),
      fc.constantFrom("set", "add", "remove", "move"),
      value,
      (inner, write, pick, kind, to) => {
        const json = { kind: "Thing", spec: { first: 1, ...inner } };
        const paths = pathsIn(json.spec, ["spec"]);
        const path = paths[pick % paths.length];
        const found = valueAt(json, path);
        const addition = Array.isArray(found)
          ? { append: path, item: to }
          : { set: typeof found === "object" ? [...path, "new"] : path, to };
        const edit = {
          set: { set: path, to },
          add: addition,
          remove: { remove: path },
          move: { move: path, to: ["moved", "here"] },
        }[kind];
        const patch = patchFor(json, [edit]);
        expect(load(splice(write(json), patch))).toEqual(patched(json, patch));
      },
    ),
    { numRuns: 400 },
  );
});
