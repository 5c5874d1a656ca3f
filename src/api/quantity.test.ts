import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addQuantities,
  canonicalQuantity,
  compareQuantities,
  milliValue,
  parseQuantity,
  QuantityError,
  roundUpToMilli,
  wholeValue,
} from "./quantity.ts";

const suffix = fc.constantFrom("", "n", "u", "m", "k", "M", "G", "Ki", "Mi", "Gi", "e3", "E-2");
const quantity = fc
  .tuple(fc.constantFrom("", "-"), fc.nat(99_999), fc.constantFrom("", ".5", ".001", ".25"), suffix)
  .map((parts) => parts.join(""));

test.each([
  ["0.5", "500m"],
  ["1000m", "1"],
  ["1.5Gi", "1536Mi"],
  ["1024Mi", "1Gi"],
  ["0.5Ki", "512"],
  ["1000000", "1M"],
  ["12e6", "12e6"],
  ["0.0000000001", "1n"],
])("%s is kept as %s", (given, kept) => {
  expect(canonicalQuantity(given)).toBe(kept);
});

test("the canonical form has the same value, and is its own canonical form", () => {
  fc.assert(
    fc.property(quantity, (text) => {
      const canonical = canonicalQuantity(text);
      expect(compareQuantities(canonical, text)).toBe(0);
      expect(parseQuantity(canonicalQuantity(canonical)).nanos).toBe(parseQuantity(text).nanos);
    }),
  );
});

test("addition is exact: the order does not matter, and subtraction undoes it", () => {
  fc.assert(
    fc.property(quantity, quantity, (a, b) => {
      expect(compareQuantities(addQuantities(a, b), addQuantities(b, a))).toBe(0);
      expect(compareQuantities(addQuantities(addQuantities(a, b), b, -1), a)).toBe(0);
    }),
  );
});

test("rounding never gives less than was asked for, nor a whole step more", () => {
  fc.assert(
    fc.property(
      quantity.filter((text) => !text.startsWith("-")),
      (text) => {
        const rounded = roundUpToMilli(text);
        expect(compareQuantities(rounded, text)).toBeGreaterThanOrEqual(0);
        expect(compareQuantities(rounded, addQuantities(text, "1m"))).toBe(-1);
        expect(milliValue(rounded)).toBe(milliValue(text));
        expect(compareQuantities(`${wholeValue(text)}`, text)).toBeGreaterThanOrEqual(0);
      },
    ),
  );
});

test("any text is either a quantity or refused as none", () => {
  const nearly = fc.string({ unit: fc.constantFrom(..."0123456789.+-eEiKMGmnu "), maxLength: 24 });
  fc.assert(
    fc.property(fc.oneof(nearly, fc.string()), (text) => {
      let canonical = "0";
      try {
        canonical = canonicalQuantity(text);
      } catch (error) {
        expect(error).toBeInstanceOf(QuantityError);
      }
      expect(canonical).toMatch(/^-?\d+([numkMGTPE]|[KMGTPE]i|e-?\d+)?$/);
    }),
    { numRuns: 3000 },
  );
});
