import type { Origin } from "../../analysis/snapshot/contents.ts";
import { valueAt } from "../../base/json.ts";
import type { Manifest } from "../../cluster/document.ts";
import { InputError } from "./input-error.ts";

const FORMAT_VERSION = 1;
export const HEADER = "berthSnapshot";

/** A snapshot's text, in pieces: a List with a header, one object to a line. */
export function* snapshotText(origin: Origin, objects: Iterable<Manifest>): Generator<string> {
  const header = JSON.stringify({ version: FORMAT_VERSION, ...origin });
  yield `{"apiVersion":"v1","kind":"List","${HEADER}":${header},"items":[`;
  let comma = "";
  for (const object of objects) {
    yield `${comma}\n${JSON.stringify(object)}`;
    comma = ",";
  }
  yield "\n]}\n";
}

/** The header of a document that is a snapshot. */
export function originOfSnapshot(document: unknown, file: string): Origin | undefined {
  if (valueAt(document, [HEADER]) === undefined) return undefined;
  const field = (...path: string[]): unknown => valueAt(document, [HEADER, ...path]);
  const texts = (...path: string[]): string[] =>
    [field(...path) ?? []].flat().filter((each) => typeof each === "string");
  const version = field("version");
  if (typeof version === "number" && version > FORMAT_VERSION) {
    throw new InputError(
      file,
      1,
      `this snapshot has format ${version}, and this Berth reads format ${FORMAT_VERSION}: upgrade Berth`,
    );
  }
  const takenAt = texts("takenAt").join();
  if (version !== FORMAT_VERSION || Number.isNaN(Date.parse(takenAt)))
    throw new InputError(file, 1, "this snapshot's header is damaged");
  const [namespace] = texts("readOnlyIn", "namespace");
  return {
    context: texts("context").join(),
    kubernetesVersion: texts("kubernetesVersion").join(),
    takenAt,
    unread: texts("unread"),
    readOnlyIn: namespace ? { namespace, resources: texts("readOnlyIn", "resources") } : undefined,
    gatekeepers: texts("gatekeepers"),
  };
}
