// Quantities, semantic versions and named formats.
import { hasFormat } from "../../formats.ts";
import {
  checkDns1035Label,
  checkDnsLabel,
  checkDnsSubdomain,
  checkLabelKey,
  checkLabelValue,
  nameRule,
  type Syntax,
} from "../../names.ts";
import { parseQuantity, QuantityError } from "../../quantity.ts";
import { BOOL, type BoxedType, boxedType, compare, DOUBLE, fail, INT, OPTIONAL, STRING } from "../values.ts";
import { type Overload, overload, parsers } from "./overload.ts";

const NANOS = 10n ** 9n;

const orderings = <Content>(type: BoxedType<Content>, order: (a: Content, b: Content) => number): Overload[] => [
  overload(".compareTo", [type, type], INT, (a, b) => BigInt(order(a, b))),
  overload(".isLessThan", [type, type], BOOL, (a, b) => order(a, b) < 0),
  overload(".isGreaterThan", [type, type], BOOL, (a, b) => order(a, b) > 0),
];

function readQuantity(text: string): bigint {
  try {
    return parseQuantity(text).nanos;
  } catch (error) {
    if (error instanceof QuantityError) fail(error.message);
    throw error;
  }
}

function quantities(): Overload[] {
  const QUANTITY = boxedType<bigint>("kubernetes.Quantity", { identity: (nanos) => nanos });
  const isInteger = (nanos: bigint): boolean => BigInt.asIntN(64, nanos / NANOS) * NANOS === nanos;
  return [
    ...parsers("quantity", "isQuantity", QUANTITY, readQuantity),
    ...orderings(QUANTITY, compare),
    overload(".isInteger", [QUANTITY], BOOL, isInteger),
    overload(".asInteger", [QUANTITY], INT, (nanos) =>
      isInteger(nanos) ? nanos / NANOS : fail("cannot convert value to integer"),
    ),
    overload(".asApproximateFloat", [QUANTITY], DOUBLE, (nanos) => Number(nanos) / 1e9),
    ...["sign", ".sign"].map((name) => overload(name, [QUANTITY], INT, (nanos) => BigInt(compare(nanos, 0n)))),
    overload(".add", [QUANTITY, QUANTITY], QUANTITY, (a, b) => QUANTITY.of(a + b)),
    overload(".add", [QUANTITY, INT], QUANTITY, (a, b) => QUANTITY.of(a + b * NANOS)),
    overload(".sub", [QUANTITY, QUANTITY], QUANTITY, (a, b) => QUANTITY.of(a - b)),
    overload(".sub", [QUANTITY, INT], QUANTITY, (a, b) => QUANTITY.of(a - b * NANOS)),
  ];
}

/** The three numbers, then the parts of a pre-release. */
type Version = readonly (bigint | string)[];

function readVersion(text: string): Version {
  const [, numbers, prerelease] =
    /^((?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*))(?:-([-.\w]+))?(?:\+[-.\w]+)?$/.exec(text) ?? [];
  if (!numbers) fail("No Major.Minor.Patch elements found");
  return [...numbers.split("."), ...(prerelease?.split(".") ?? [])].map((part) =>
    /^\d+$/.test(part) ? BigInt(part) : part,
  );
}

/** `v1.02` becomes `1.2.0`. */
const normalized = (text: string): string =>
  text.replace(/^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/, (_, ...parts) =>
    parts
      .slice(0, 3)
      .map((part) => BigInt(part ?? 0))
      .join("."),
  );

function compareVersions(a: Version, b: Version): number {
  const at = a.findIndex((part, place) => part !== b[place]);
  const [left, right] = [a[at], b[at]];
  // A release comes after its pre-releases; otherwise, the shorter comes first, and numbers before words.
  if (left === undefined || right === undefined)
    return compare(a.length, b.length) * (Math.min(a.length, b.length) === 3 ? -1 : 1) || 0;
  return typeof left === typeof right ? compare(left, right) : typeof left === "bigint" ? -1 : 1;
}

function versions(): Overload[] {
  const SEMVER = boxedType<Version>("kubernetes.Semver", { identity: (parts) => parts });
  const strict = parsers("semver", "isSemver", SEMVER, readVersion);
  return [
    ...strict,
    ...strict.map(({ name, result, run }) =>
      overload(name, [STRING, BOOL], result, (text, lax) => run([lax ? normalized(text) : text])),
    ),
    ...orderings(SEMVER, compareVersions),
    ...["major", "minor", "patch"].map((name, at) =>
      overload(`.${name}`, [SEMVER], INT, (parts) => BigInt(parts[at] ?? 0)),
    ),
  ];
}

function formats(): Overload[] {
  const FORMAT = boxedType<Syntax>("kubernetes.NamedFormat");
  const prefix =
    (syntax: Syntax): Syntax =>
    (text) =>
      nameRule(syntax)(text, true);
  const schemaFormat = (name: string, fault: string): [string, Syntax] => [
    name,
    (text) => (hasFormat(text, name) ? [] : [fault]),
  ];
  const named = new Map<string, Syntax>([
    ["dns1123Label", checkDnsLabel],
    ["dns1123Subdomain", checkDnsSubdomain],
    ["dns1035Label", checkDns1035Label],
    ["dns1123LabelPrefix", prefix(checkDnsLabel)],
    ["dns1123SubdomainPrefix", prefix(checkDnsSubdomain)],
    ["dns1035LabelPrefix", prefix(checkDns1035Label)],
    ["qualifiedName", checkLabelKey],
    ["labelValue", checkLabelValue],
    schemaFormat("uri", "invalid URI"),
    schemaFormat("uuid", "does not match the UUID format"),
    schemaFormat("byte", "invalid base64"),
    schemaFormat("date", "invalid date"),
    schemaFormat("datetime", "invalid datetime"),
  ]);
  return [
    ...[...named].map(([name, syntax]) => overload(`format.${name}`, [], FORMAT, () => FORMAT.of(syntax))),
    overload("format.named", [STRING], OPTIONAL, (name) => {
      const syntax = named.get(name);
      return OPTIONAL.of(syntax && FORMAT.of(syntax));
    }),
    overload(".validate", [FORMAT, STRING], OPTIONAL, (syntax, text) =>
      OPTIONAL.of(syntax(text).length > 0 ? syntax(text) : undefined),
    ),
  ];
}

export const kubernetesLibrary = (): Overload[] => [...quantities(), ...versions(), ...formats()];
