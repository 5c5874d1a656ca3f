import { type LoadOptions, load, YAMLException } from "js-yaml";
import { type JsonPath, valueAt } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { InputError } from "./input-error.ts";
import type { Parsed } from "./parsed.ts";
import { type Outline, outlineOf, type Place, placeIn } from "./yaml-outline.ts";
import { KUBECTL_SCHEMA, resolveMerges } from "./yaml-schema.ts";

/** With `json`, the last of two equal keys wins, as it does for kubectl. The depth counts the value at the bottom too. */
const OPTIONS = {
  schema: KUBECTL_SCHEMA,
  json: true,
  maxDepth: LIMITS.nestingDepth + 2,
} as LoadOptions;

const TOO_DEEP = `nesting is deeper than ${LIMITS.nestingDepth}`;
const HELM_OBJECTS = /\{\{[^}\n]*(?:\.(?:Values|Release|Chart|Capabilities|Files)\b|\binclude ")/;
const UNRENDERED =
  "this is an unrendered Helm template: give Berth the chart's folder, or the output of `helm template`";

/** Causes that the parser's own message would not name. */
const PASTING_SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^```/m, "this is a Markdown code fence, not YAML"],
  [/^\/\/|^\/\*/m, "neither YAML nor JSON has comments of this form"],
  [/^ *(?:- *)?(?:[\w./-]+:|-)?\u00a0/m, "this line has a no-break space where a space belongs"],
];

type Fail = (linesIn: number, cause: string) => never;

/** Reads a stream of YAML documents. As for kubectl, any line that starts with `---` divides them. */
export function parseYaml(bytes: Buffer, file: string, lineAt: (offset: number) => number): Parsed[] {
  const documents: Parsed[] = [];
  for (let start = 0; start < bytes.length; ) {
    const divider = bytes.indexOf("\n---", start);
    const [from, end] = [start, divider < 0 ? bytes.length : divider + 1];
    const fail: Fail = (linesIn, cause) => {
      throw new InputError(file, lineAt(from) + linesIn, cause);
    };
    if (end - from > LIMITS.yamlDocumentBytes) fail(0, "one YAML document is larger than 500 MB: dump it with -o json");
    // Files that were joined bring their byte order marks along.
    const text = bytes.toString("utf8", from, end).replace(/^(---.*\r?\n)\ufeff/, "$1");
    if (/^---[ \t]*[^\s#]/.test(text)) fail(0, "only a comment may follow the --- that divides documents");
    let outline: Outline | undefined;
    const find = (path: JsonPath): Place => {
      outline ??= outlineOf(text, OPTIONS);
      return placeIn(outline, path);
    };
    documents.push({
      value: parseDocument(text, fail),
      template: /^(?:---\s*)?# Source: (\S+)/.exec(text)?.[1],
      lineOf: (path) => lineAt(from) + find(path).line,
      textOf: (path) => find(path).node?.text,
    });
    start = end;
  }
  return documents;
}

function parseDocument(text: string, fail: Fail): unknown {
  const failAt = (pattern: RegExp, cause = UNRENDERED): never =>
    fail(text.slice(0, Math.max(0, text.search(pattern))).split("\n").length - 1, cause);
  let value: unknown;
  try {
    value = load(text, OPTIONS);
    if (/[\s[{,:]\*[^\s*]/.test(text)) checkExpansion(value, LIMITS.aliasExpansion * text.length, fail);
    if (text.includes("<<")) value = resolveMerges(value);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const lines = text.trimEnd().split("\n", (error.mark?.line ?? 0) + 1);
    if (HELM_OBJECTS.test(text)) failAt(HELM_OBJECTS);
    if (lines.slice(-2).some((line) => /^[^"'#]*\{\{/.test(line))) failAt(/^[^"'#\n]*\{\{/m);
    for (const [pattern, cause] of PASTING_SLIPS) if (pattern.test(text)) failAt(pattern, cause);
    fail(lines.length - 1, error.reason.startsWith("nesting") ? TOO_DEEP : `this is not valid YAML: ${error.reason}`);
  }
  if (text.includes("{{") && holdsPlaceholder(value)) failAt(/^[^#\n]*\{\{/m);
  return value;
}

/** Aliases cost nothing to read, but all that follows sees them expanded. */
function checkExpansion(root: unknown, most: number, fail: Fail): void {
  const known = new Map<object, { size: number; height: number }>();
  const measure = (value: unknown, depth: number): { size: number; height: number } => {
    if (typeof value !== "object" || value === null) return { size: String(value).length + 1, height: 0 };
    if (depth > LIMITS.nestingDepth) fail(0, TOO_DEEP);
    let measures = known.get(value);
    if (!measures) {
      measures = { size: 1, height: 1 };
      for (const [key, inner] of Object.entries(value)) {
        const { size, height } = measure(inner, depth + 1);
        measures = { size: measures.size + key.length + size, height: Math.max(measures.height, height + 1) };
      }
      known.set(value, measures);
    }
    return measures;
  };
  const { size, height } = measure(root, 0);
  if (height > LIMITS.nestingDepth) fail(0, TOO_DEEP);
  if (size > most) fail(0, `its aliases expand this document over ${LIMITS.aliasExpansion} times`);
}

/** To YAML, a bare `{{ x }}` is a mapping whose key is a mapping. In quotes it is text, which only a name cannot be. */
function holdsPlaceholder(root: unknown): boolean {
  const hasMappingAsKey = (value: unknown): boolean =>
    typeof value === "object" &&
    value !== null &&
    (Object.hasOwn(value, "[object Object]") || Object.values(value).some(hasMappingAsKey));
  const names = ["name", "namespace"].map((key) => valueAt(root, ["metadata", key]));
  return names.some((name) => typeof name === "string" && name.includes("{{")) || hasMappingAsKey(root);
}
