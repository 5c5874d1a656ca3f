// The string formats that a custom resource's schema can ask for.
import { parseAddress, parseCidr } from "./addresses.ts";
import { checkDnsLabel, checkDnsSubdomain } from "./names.ts";

const NANOSECONDS: Readonly<Record<string, number>> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 60e9,
  h: 3600e9,
  d: 86_400e9,
  w: 604_800e9,
};

/** The nanoseconds in a duration as Go writes it: `1h30m`, `-2.5s`. A schema's `duration` also takes days and weeks. */
export function parseDuration(text: string, units = "ns|us|µs|ms|s|m|h"): bigint | undefined {
  const part = String.raw`(\d+(?:\.\d*)?|\.\d+)(${units})`;
  if (!new RegExp(`^[-+]?(0|(${part})+)$`).test(text)) return undefined;
  const parts = [...text.matchAll(new RegExp(part, "g"))].map(
    ([, amount, unit = ""]) => Number(amount) * (NANOSECONDS[unit] ?? 0),
  );
  if (!parts.every(Number.isFinite)) return undefined;
  const total = parts.reduce((sum, nanos) => sum + BigInt(Math.round(nanos)), 0n);
  return text.startsWith("-") ? -total : total;
}

export const parseLongDuration = (text: string): bigint | undefined =>
  parseDuration(text.replace(/(?<=\d) /g, ""), Object.keys(NANOSECONDS).join("|"));

const isDate = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && new Date(text).toISOString().startsWith(text);

function isDateTime(text: string): boolean {
  const time = /^T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[-+]\d\d:\d\d)$/i;
  return isDate(text.slice(0, 10)) && time.test(text.slice(10));
}

const matching = (pattern: RegExp) => (text: string) => pattern.test(text);
const uuid = (version: string) =>
  matching(new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?[\\da-f]{4}-?[\\da-f]{12}$`, "i"));

/** By name, without dashes. Kubernetes does not check a format that it does not know. */
const FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  byte: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text),
  date: isDate,
  datetime: isDateTime,
  duration: (text) => parseLongDuration(text) !== undefined,
  uri: (text) => text.startsWith("/") || URL.canParse(text),
  email: matching(/^(.*<)?[^\s@<>]+@[^\s@<>]+>?$/),
  hostname: (text) =>
    text.length <= 255 && text.split(".").every((label) => /^(?!-)[-\p{L}\d]{1,63}(?<!-)$/u.test(label)),
  ipv4: (text) => text.includes(".") && parseAddress(text) !== undefined,
  ipv6: (text) => text.includes(":") && parseAddress(text) !== undefined,
  cidr: (text) => parseCidr(text) !== undefined,
  mac: matching(/^[\da-f]{2}([-:][\da-f]{2}){5}(([-:][\da-f]{2}){2})?$|^[\da-f]{4}(\.[\da-f]{4}){2,3}$/i),
  uuid: uuid("[\\da-f]"),
  uuid3: uuid("3"),
  uuid4: uuid("4"),
  uuid5: uuid("5"),
  bsonobjectid: matching(/^[\da-f]{24}$/i),
  hexcolor: matching(/^#?([\da-f]{3}){1,2}$/i),
  k8sshortname: (text) => checkDnsLabel(text).length === 0,
  k8slongname: (text) => checkDnsSubdomain(text).length === 0,
};

export function hasFormat(text: string, format: string): boolean {
  const name = format.replaceAll("-", "");
  return !Object.hasOwn(FORMATS, name) || FORMATS[name]?.(text) === true;
}
