import fc from "fast-check";
import jsonPatch from "fast-json-patch";
import { describe, expect, test } from "vitest";
import { ApiError, attempt } from "../../api/errors.ts";
import { applyJsonPatch } from "./json-patch.ts";
import { applyMergePatch } from "./merge-patch.ts";
import { applyStrategicMerge } from "./strategic-merge.ts";

const POD = { $ref: "io.k8s.api.core.v1.Pod" };
const CONTAINER = { $ref: "io.k8s.api.core.v1.Container" };

/** Few keys and values, so that documents and patches meet. */
function documents(keys, leaves) {
  const entries = (value) =>
    fc.array(fc.tuple(fc.constantFrom(...keys), value), { maxLength: 4 }).map(Object.fromEntries);
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...leaves),
      tie("object"),
      fc.array(tie("value"), { maxLength: 3 }),
    ),
    object: entries(tie("value")),
  })).object;
}
const plain = documents(["a", "b", "a/~"], [1, "x", true]);
const withNulls = documents(["a", "b", "__proto__", "constructor"], [1, "x", null]);

/** Runs a patch, and checks that it changes no argument and fails only with a refusal. */
function safely(apply, ...given) {
  const before = JSON.stringify(given);
  const result = attempt(() => apply(...given));
  expect(JSON.stringify(given)).toBe(before);
  expect(Object.keys(Object.prototype)).toEqual([]);
  return result;
}

describe("merge patch", () => {
  test("merges objects, replaces lists and removes nulls", () => {
    const patched = applyMergePatch({ a: { b: 1, c: 2 }, d: [1, 2] }, { a: { b: null }, d: [3], e: { f: null } });
    expect(patched).toEqual({ a: { c: 2 }, d: [3], e: {} });
  });

  test("is the same applied twice", () => {
    fc.assert(
      fc.property(withNulls, withNulls, (original, patch) => {
        const once = safely(applyMergePatch, original, patch);
        expect(JSON.stringify(applyMergePatch(once, patch))).toBe(JSON.stringify(once));
      }),
    );
  });
});

describe("JSON patch", () => {
  test("leads from any document to any other", () => {
    fc.assert(
      fc.property(plain, plain, (from, to) => {
        expect(safely(applyJsonPatch, from, jsonPatch.compare(from, to))).toEqual(to);
      }),
    );
  });

  test.each([
    ["a missing key can be replaced", { op: "replace", path: "/b", value: 1 }, { list: [1, 2], b: 1 }],
    ["a missing key equals null", { op: "test", path: "/b", value: null }, { list: [1, 2] }],
    ["an index can count from the end", { op: "remove", path: "/list/-1" }, { list: [1] }],
  ])("as upstream has it, %s", (_, operation, result) => {
    expect(applyJsonPatch({ list: [1, 2] }, [operation])).toEqual(result);
  });

  test.each([
    { op: "remove", path: "/toString" },
    { op: "add", path: "/a/b", value: 1 },
    { op: "add", path: "/list/3", value: 1 },
    { op: "move", from: "/a", path: "/b" },
    { op: "copy", from: "/constructor", path: "/b" },
    { op: "add", path: "/__proto__/a", value: 1 },
  ])("refuses %j", (operation) => {
    expect(safely(applyJsonPatch, { list: [1, 2] }, [operation])).toBeInstanceOf(ApiError);
  });

  test("takes or refuses any operations", () => {
    const step = fc.constantFrom("a", "b", "0", "-", "-1", "", "__proto__", "constructor", "prototype", "length");
    const pointer = fc.array(step, { maxLength: 3 }).map((steps) => steps.map((each) => `/${each}`).join(""));
    const op = fc.constantFrom("add", "remove", "replace", "move", "copy", "test", "_get");
    const operation = fc.oneof(fc.record({ op, path: pointer, from: pointer, value: withNulls }), fc.jsonValue());
    const property = fc.property(plain, fc.array(operation, { maxLength: 3 }), (original, operations) => {
      expect(() => JSON.stringify(safely(applyJsonPatch, original, operations))).not.toThrow();
    });
    fc.assert(property, { numRuns: 1500 });
  });
});

describe("strategic merge patch", () => {
  const env = (names) => [...names].map((name) => ({ name }));
  const merged = (names, patch) =>
    applyStrategicMerge({ env: env(names) }, patch, CONTAINER)
      .env.map(({ name }) => name)
      .join("");

  test.each([
    ["puts new items first", { env: env("x") }, "xabc"],
    ["keeps the place of an item that it changes", { env: env("bx") }, "abxc"],
    ["orders the items that it names", { env: env("ca") }, "bca"],
    ["deletes by key", { env: [{ name: "b", $patch: "delete" }] }, "ac"],
    ["replaces a list when told to", { env: [{ $patch: "replace" }, ...env("x")] }, "x"],
    ["follows a given order", { "$setElementOrder/env": env("cxa"), env: env("x") }, "bcxa"],
    [
      "puts a renamed item last",
      { "$setElementOrder/env": env("x"), env: [...env("x"), { name: "a", $patch: "delete" }] },
      "bcx",
    ],
  ])("%s", (_, patch, order) => expect(merged("abc", patch)).toBe(order));

  test("merges and thins out lists of plain values", () => {
    const patch = { metadata: { finalizers: ["c", "a"], "$deleteFromPrimitiveList/finalizers": ["b"] } };
    expect(applyStrategicMerge({ metadata: { finalizers: ["a", "b"] } }, patch, POD).metadata.finalizers).toEqual([
      "c",
      "a",
    ]);
  });

  test("refuses an item without its key", () => {
    expect(() => merged("a", { env: [{ value: "1" }] })).toThrow(
      "map: map[value:1] does not contain declared merge key: name",
    );
  });

  test("keeps every item once, and the order of those that it leaves alone", () => {
    const names = fc.shuffledSubarray([..."abcdefg"]);
    fc.assert(
      fc.property(names, names, (original, named) => {
        const result = [...merged(original, { env: env(named) })];
        expect(result.filter((name) => named.includes(name))).toEqual(named);
        expect(result.filter((name) => !named.includes(name))).toEqual(
          original.filter((name) => !named.includes(name)),
        );
      }),
    );
  });

  test("is a merge patch where the schema knows no keys", () => {
    fc.assert(
      fc.property(plain, plain, (original, patch) => {
        expect(applyStrategicMerge(original, patch, {})).toEqual(applyMergePatch(original, patch));
      }),
    );
  });

  test("takes or refuses any patch", () => {
    const directives = ["$patch", "$retainKeys", "$setElementOrder/env", "$deleteFromPrimitiveList/env"];
    const any = documents(
      ["env", "name", "args", "__proto__", "toString", ...directives],
      ["delete", "replace", "name", null],
    );
    const property = fc.property(any, any, (original, patch) => {
      expect(safely(applyStrategicMerge, { ...original, env: env("ab") }, patch, CONTAINER)).toBeTypeOf("object");
    });
    fc.assert(property, { numRuns: 1500 });
  });
});
