import { FAILSAFE_SCHEMA, type Schema, Type, YAMLException } from "js-yaml";
import { isJsonObject } from "../../base/json.ts";

const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NULL = /^(?:~|null|Null|NULL|)$/;
const INTEGER = /^[-+]?(?:0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

const digitsOf = (text: string): string => (/^[-+.\d]/.test(text) ? text.replaceAll("_", "") : "");

function integerOf(text: string): number {
  const size = Number(
    digitsOf(text)
      .replace(/^[-+]/, "")
      .replace(/^0(?=\d)/, "0o"),
  );
  return text.startsWith("-") ? 0 - size : size;
}

function scalar(name: string, resolve: (text: string) => boolean, construct: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve: (text) => resolve(text ?? ""), construct });
}

/** Starts the key that each `<<` is read as. No YAML text can hold a null byte. */
const MERGE = "<<\0";
let merges = 0;

/**
 * Carries out the merges of a document, in place. As for kubectl, and against the YAML standard, a merge overrides the
 * keys that stand before it.
 */
export function resolveMerges(value: unknown, done = new Set<unknown>()): unknown {
  if (typeof value === "string") return value.startsWith(MERGE) ? "<<" : value;
  if (typeof value !== "object" || value === null || done.has(value)) return value;
  done.add(value);
  const entries = Object.entries(value).flatMap(([key, inner]): [string, unknown][] => {
    const resolved = resolveMerges(inner, done);
    if (!key.startsWith(MERGE)) return [[key, resolved]];
    Reflect.deleteProperty(value, key);
    const sources = [resolved].flat().reverse();
    if (!sources.every(isJsonObject)) throw new YAMLException("only mappings can be merged with <<");
    return sources.flatMap((source) => Object.entries(source));
  });
  for (const [key, inner] of entries)
    Object.defineProperty(value, key, { value: inner, enumerable: true, writable: true, configurable: true });
  return value;
}

const always = (): boolean => true;

/** Plain values as kubectl reads them, which is YAML 1.1: `yes` is a boolean and `0644` is octal, but a date stays text. */
export const KUBECTL_SCHEMA: Schema = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar(
      "null",
      (text) => NULL.test(text),
      () => null,
    ),
    scalar(
      "bool",
      (text) => TRUE.test(text) || FALSE.test(text),
      (text) => TRUE.test(text),
    ),
    scalar("int", (text) => INTEGER.test(digitsOf(text)), integerOf),
    scalar(
      "float",
      (text) => FLOAT.test(digitsOf(text)) && Number.isFinite(Number(digitsOf(text))),
      (text) => Number(digitsOf(text)),
    ),
    scalar(
      "merge-in-order",
      (text) => text === "<<",
      () => `${MERGE}${merges++}`,
    ),
  ],
  explicit: [
    scalar("binary", always, (text) => Buffer.from(text ?? "", "base64").toString()),
    // Any other tag is passed over.
    ...(["scalar", "sequence", "mapping"] as const).map((kind) => new Type("", { kind, multi: true })),
  ],
});
