// Operators, conversions and optionals.
import {
  BOOL,
  BYTES,
  compare,
  DOUBLE,
  DURATION,
  DYN,
  equals,
  fail,
  INT,
  includes,
  LIST,
  MAP,
  OPTIONAL,
  STRING,
  TIMESTAMP,
  TYPE,
  type Type,
  typeNameOf,
} from "../values.ts";
import { checkedInt, type Overload, overload } from "./overload.ts";

const ORDERINGS: Readonly<Record<string, (order: number) => boolean>> = {
  "_<_": (order) => order < 0,
  "_<=_": (order) => order <= 0,
  "_>_": (order) => order > 0,
  "_>=_": (order) => order >= 0,
};

function comparisons(): Overload[] {
  const alike = [BOOL, INT, DOUBLE, STRING, BYTES, TIMESTAMP, DURATION].map((type): Type[] => [type, type]);
  return [...alike, [INT, DOUBLE], [DOUBLE, INT]].flatMap((params) =>
    Object.entries(ORDERINGS).map(
      ([name, holds]): Overload => ({
        name,
        params,
        result: BOOL,
        run: ([a = null, b = null]) => holds(compare(a, b)),
      }),
    ),
  );
}

const operators = (): Overload[] => [
  overload("_==_", [DYN, DYN], BOOL, equals),
  overload("_!=_", [DYN, DYN], BOOL, (a, b) => !equals(a, b)),
  overload("!_", [BOOL], BOOL, (a) => !a),
  overload("@in", [DYN, LIST], BOOL, (item, list) => includes(list, item)),
  overload("@in", [DYN, MAP], BOOL, (key, map) => map.has(key)),
  overload("-_", [INT], INT, (a) => checkedInt(-a)),
  overload("_+_", [INT, INT], INT, (a, b) => checkedInt(a + b)),
  overload("_-_", [INT, INT], INT, (a, b) => checkedInt(a - b)),
  overload("_*_", [INT, INT], INT, (a, b) => checkedInt(a * b)),
  overload("_/_", [INT, INT], INT, (a, b) => (b === 0n ? fail("division by zero") : checkedInt(a / b))),
  overload("_%_", [INT, INT], INT, (a, b) => (b === 0n ? fail("modulus by zero") : a % b)),
  overload("-_", [DOUBLE], DOUBLE, (a) => -a),
  overload("_+_", [DOUBLE, DOUBLE], DOUBLE, (a, b) => a + b),
  overload("_-_", [DOUBLE, DOUBLE], DOUBLE, (a, b) => a - b),
  overload("_*_", [DOUBLE, DOUBLE], DOUBLE, (a, b) => a * b),
  overload("_/_", [DOUBLE, DOUBLE], DOUBLE, (a, b) => a / b),
  overload("_+_", [STRING, STRING], STRING, (a, b) => a + b),
  overload("_+_", [BYTES, BYTES], BYTES, (a, b) => Uint8Array.from([...a, ...b])),
  overload("_+_", [LIST, LIST], LIST, (a, b) => [...a, ...b]),
];

const sizes = (name: string): Overload[] => [
  overload(name, [STRING], INT, (text) => BigInt([...text].length)),
  overload(name, [BYTES], INT, ({ length }) => BigInt(length)),
  overload(name, [LIST], INT, ({ length }) => BigInt(length)),
  overload(name, [MAP], INT, ({ size }) => BigInt(size)),
];

export const cannotConvert = (from: Type, to: Type): never =>
  fail(`type conversion error from '${from.name}' to '${to.name}'`);

const toInts = (name: string): Overload[] => [
  overload(name, [INT], INT, (int) => (name === "uint" && int < 0n ? fail("unsigned integer overflow") : int)),
  overload(name, [DOUBLE], INT, (double) =>
    Number.isFinite(double) ? checkedInt(BigInt(Math.trunc(double))) : fail("integer overflow"),
  ),
  overload(name, [STRING], INT, (text) =>
    /^[-+]?\d+$/.test(text) ? checkedInt(BigInt(text)) : cannotConvert(STRING, INT),
  ),
];

const conversions = (): Overload[] => [
  ...toInts("int"),
  ...toInts("uint"),
  overload("double", [DOUBLE], DOUBLE, (double) => double),
  overload("double", [INT], DOUBLE, Number),
  overload("double", [STRING], DOUBLE, (text) =>
    /^\S+$/.test(text) && !Number.isNaN(Number(text)) ? Number(text) : cannotConvert(STRING, DOUBLE),
  ),
  ...[STRING, INT, DOUBLE, BOOL].map((type: Type) => overload("string", [type], STRING, String)),
  overload("string", [BYTES], STRING, (bytes) => new TextDecoder().decode(bytes)),
  overload("bytes", [STRING], BYTES, (text) => new TextEncoder().encode(text)),
  overload("bytes", [BYTES], BYTES, (bytes) => bytes),
  overload("bool", [BOOL], BOOL, (bool) => bool),
  overload(
    "bool",
    [STRING],
    BOOL,
    (text) => /^(1|t|true)$/i.test(text) || (/^(0|f|false)$/i.test(text) ? false : cannotConvert(STRING, BOOL)),
  ),
  overload("dyn", [DYN], DYN, (value) => value),
  overload("type", [DYN], TYPE, (value) => TYPE.of(typeNameOf(value))),
];

const optionals = (): Overload[] => [
  overload("optional.of", [DYN], OPTIONAL, OPTIONAL.of),
  overload("optional.none", [], OPTIONAL, () => OPTIONAL.of(undefined)),
  overload("optional.ofNonZeroValue", [DYN], OPTIONAL, (value) =>
    OPTIONAL.of(!value || includes([[], new Map(), new Uint8Array()], value) ? undefined : value),
  ),
  overload(".hasValue", [OPTIONAL], BOOL, (held) => held !== undefined),
  overload(".value", [OPTIONAL], DYN, (held) => (held === undefined ? fail("optional.none() dereference") : held)),
  overload(".orValue", [OPTIONAL, DYN], DYN, (held, other) => (held === undefined ? other : held)),
  overload(".or", [OPTIONAL, OPTIONAL], OPTIONAL, (held, other) => OPTIONAL.of(held === undefined ? other : held)),
];

export const coreLibrary = (): Overload[] => [
  ...comparisons(),
  ...operators(),
  ...sizes("size"),
  ...sizes(".size"),
  ...conversions(),
  ...optionals(),
];
