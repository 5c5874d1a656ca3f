import { Ajv, type ErrorObject, type Schema } from "ajv";
import { type Checks, LANGUAGES, type LabText } from "../../analysis/labs/lab.ts";
import { formatPath } from "../../api/decode.ts";
import type { JsonPath } from "../../base/json.ts";
import { InputError } from "../inputs/input-error.ts";
import type { Parsed } from "../inputs/parsed.ts";

type Fields = Readonly<Record<string, Schema>>;

const record = (required: Fields, optional: Fields = {}): object => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
  additionalProperties: false,
});

const listOf = (items: Schema): Schema => ({ type: "array", items, minItems: 1 });

const WORDS = { type: "string", minLength: 1 };
const COUNT = { type: "integer", minimum: 0 };
const AMOUNT = { type: ["number", "string"], pattern: "^\\d+(\\.\\d+)?([mkMGT]|[KMGT]i)?$" };
const OBJECT = { type: "string", pattern: "^[^/]+(/[^/]+){1,2}$" };
const NODES = { type: "string" };
const TEXT = {
  ...record({}, Object.fromEntries(LANGUAGES.map((each) => [each, WORDS]))),
  type: ["string", "object"],
  minProperties: 1,
};
const MANIFEST = { type: "object", properties: { apiVersion: WORDS, kind: WORDS }, required: ["apiVersion", "kind"] };
const CHECK_LIST = listOf({ $ref: "#/$defs/check" });

const CHECKS: Readonly<Record<keyof Checks, object>> = {
  running: record({ running: OBJECT }, { replicas: COUNT }),
  placed: record({ placed: OBJECT, nodes: NODES }),
  fits: record({ fits: OBJECT, nodes: NODES }),
  prefers: record({ prefers: OBJECT, nodes: NODES }),
  spread: { ...record({ spread: OBJECT, by: WORDS }, { maxSkew: COUNT, most: COUNT }), minProperties: 3 },
  serves: {
    ...record({ serves: OBJECT, port: COUNT, targetPort: COUNT }, { pods: OBJECT, addresses: listOf(WORDS) }),
    minProperties: 4,
  },
  has: { ...record({ has: OBJECT, field: WORDS }, { value: true, atLeast: AMOUNT, atMost: AMOUNT }), minProperties: 3 },
  unchanged: record({ unchanged: WORDS, fields: listOf(WORDS) }),
  refuses: record({ refuses: MANIFEST, saying: WORDS }),
  suppose: record(
    { suppose: TEXT, expect: CHECK_LIST },
    {
      patch: { type: "object", propertyNames: OBJECT, additionalProperties: { type: "object" } },
      create: listOf(MANIFEST),
      waitSeconds: { ...COUNT, maximum: 86_400 },
    },
  ),
};

const LAB = {
  ...record(
    {
      title: TEXT,
      task: TEXT,
      steps: listOf(record({ goal: TEXT, checks: CHECK_LIST }, { hint: TEXT })),
      solution: WORDS,
    },
    { order: { type: "number" }, nodes: listOf(WORDS), alternatives: listOf(WORDS), shortcuts: listOf(WORDS) },
  ),
  $defs: {
    check: { type: "object", dependencies: CHECKS, anyOf: Object.keys(CHECKS).map((name) => ({ required: [name] })) },
  },
};

const isLab = new Ajv({ strict: false, validateSchema: false }).compile<LabText>(LAB);

function complaintOf({ keyword, params, message }: ErrorObject): string {
  if (keyword === "anyOf") return `must have one of the fields ${Object.keys(CHECKS).join(", ")}`;
  if (keyword === "additionalProperties") return `has the unknown field ${JSON.stringify(params.additionalProperty)}`;
  if (keyword === "minProperties") return "lacks the field that says what is expected";
  return params.pattern === OBJECT.pattern ? "must be kind/name or kind/namespace/name" : `${message}`;
}

/** The first document of a lab's file. Throws InputError. */
export function labTextIn(parsed: Parsed, file: string): LabText {
  if (isLab(parsed.value)) return parsed.value;
  const error = isLab.errors?.at(-1);
  const steps = error?.instancePath.split("/").slice(1) ?? [];
  const path: JsonPath = steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const line = parsed.lineOf([...path, error?.params.additionalProperty ?? []].flat());
  throw new InputError(file, line, `${formatPath(path) || "the lab"} ${error ? complaintOf(error) : "is not valid"}`);
}
