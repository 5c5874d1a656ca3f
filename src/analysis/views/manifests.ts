// Manifests as the page may show them: whole, to be edited, or as the lines that a fix changes.
import { diffArrays } from "diff";
import jsonPatch from "fast-json-patch";
import { dump } from "js-yaml";
import { mapValues } from "../../base/collections.ts";
import { isJsonObject, type JsonObject, type JsonPath, valueAt } from "../../base/json.ts";
import { UserError } from "../../base/user-error.ts";
import { type Document, documentOf } from "../../cluster/document.ts";
import { changesOf, type Fix, type PatchStep } from "../findings/finding.ts";
import { isSecretAt } from "../findings/secrets.ts";
import { patched } from "../fixes/edits.ts";
import { titleOf } from "../plan/object-id.ts";
import type { Scene } from "../plan/scene.ts";
import { redactor } from "../snapshot/redact.ts";
import { firstOf } from "./filter.ts";
import type { Diff, DiffLine, FixView, ObjectId } from "./shapes.ts";

const MOST_DIFFS = 3;

/** An object as its author wrote it, or else as the cluster holds it now. Throws UserError. */
export function currentDocument(scene: Scene, id: ObjectId): Document {
  const object = scene.isManifest(id) ? undefined : scene.stored(id)?.object;
  const document = object ? documentOf({ ...object }, { type: "cluster", name: "cluster" }) : scene.documentOf(id);
  if (!document) throw new UserError(`there is no ${titleOf(id)}`);
  return document;
}

/**
 * Hides each value that a snapshot would not hold as it is: the private ones, and those of unknown fields, one of which
 * may be a misspelt `env`. It is read as the type of `like`, which a fix may have brought up to date.
 */
function masked(json: JsonObject, like: JsonObject = json): JsonObject {
  const manifest = { ...json, apiVersion: `${like.apiVersion}`, kind: `${like.kind}` };
  const redacted = redactor()(manifest) ?? manifest;
  const copy = (value: unknown, path: JsonPath): unknown => {
    if (Array.isArray(value)) return value.map((item, at) => copy(item, [...path, at]));
    if (isJsonObject(value)) return mapValues(value, (inner, key) => copy(inner, [...path, key]));
    const isPublic = valueAt(redacted, path) === value && !isSecretAt(`${manifest.kind}/`, path);
    return isPublic || value === undefined || path[0] === "apiVersion" || path[0] === "kind" ? value : "<hidden>";
  };
  return mapValues(json, (value, key) => copy(value, [key]));
}

function editable(scene: Scene, id: ObjectId): JsonObject {
  const { json } = currentDocument(scene, id);
  if (!redactor()(json)) throw new UserError(`${titleOf(id)} has no part in placement, and is not shown`);
  const { status, ...shown } = masked(json);
  const given = isJsonObject(shown.metadata) ? shown.metadata : {};
  const { uid, resourceVersion, generation, creationTimestamp, managedFields, ...metadata } = given;
  const { apiVersion, kind } = shown;
  // Through text, so that fields without a value go.
  return JSON.parse(JSON.stringify({ apiVersion, kind, ...shown, metadata, ...(scene.isManifest(id) && { status }) }));
}

const asYaml = (json: unknown): string => dump(json, { lineWidth: -1, noRefs: true, skipInvalid: true });

export function yamlOf(scene: Scene, id: ObjectId): string {
  return asYaml(editable(scene, id));
}

/** What the user changed in `yamlOf`. The values that were hidden from them stay as they are. */
export function patchOfEdit(scene: Scene, id: ObjectId, edited: JsonObject): PatchStep[] {
  return jsonPatch.compare(editable(scene, id), edited) as PatchStep[];
}

export function fixView(scene: Scene, fix: Fix): FixView {
  const { items, total } = firstOf(fix.withheld ? [] : changesOf(fix), MOST_DIFFS);
  const diffs = items.map(({ object, patch }) => {
    const before = scene.manifestOf(object);
    const after = patched(before, patch);
    return { object, ...underPath(changesIn(diffOf(masked(before, after), masked(after)))) };
  });
  const { summary, kind, outcome, caveats = [] } = fix;
  return { summary, kind, outcome, caveats, diffs: { items: diffs, total } };
}

function diffOf(before: JsonObject, after: JsonObject): DiffLine[] {
  const linesOf = (json: JsonObject): string[] =>
    Object.keys(json).length > 0 ? asYaml(json).trimEnd().split("\n") : [];
  return diffArrays(linesOf(before), linesOf(after)).flatMap(({ added, removed, value }) =>
    value.map((text): DiffLine => ({ sign: added ? "+" : removed ? "-" : " ", text })),
  );
}

const indentOf = ({ text }: DiffLine): number => text.search(/\S/);

/** The changed lines, under the keys and the names of list items that lead to them. */
function changesIn(lines: readonly DiffLine[]): DiffLine[] {
  const kept: DiffLine[] = [];
  let depth = 0;
  for (const line of lines.toReversed()) {
    if (line.sign === " " && indentOf(line) >= depth) continue;
    if (line.sign !== " " || /:$|^ *- name: /.test(line.text)) kept.push(line);
    depth = indentOf(line);
  }
  return kept.reverse();
}

/** The keys that hold all the lines become a path, which leaves the lines room in a narrow column. */
function underPath(lines: readonly DiffLine[]): Pick<Diff, "path" | "lines"> {
  const holdsRest = (line: DiffLine, at: number): boolean =>
    line.sign === " " &&
    /^ *\w+:$/.test(line.text) &&
    lines.slice(at + 1).every((inner) => indentOf(inner) > indentOf(line));
  const start = lines.findIndex((line, at) => !holdsRest(line, at));
  const margin = Math.min(...lines.slice(start).map(indentOf));
  return {
    path: lines
      .slice(0, start)
      .map(({ text }) => text.trim().slice(0, -1))
      .join("."),
    lines: lines.slice(start).map(({ sign, text }) => ({ sign, text: text.slice(margin) })),
  };
}
