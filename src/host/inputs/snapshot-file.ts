import { isJsonObject, valueAt } from "../../base/json.ts";
import type { Manifest } from "../../cluster/document.ts";
import { InputError } from "./input-error.ts";

const FORMAT_VERSION = 1;
const HEADER = "berthSnapshot";

/** Where and when a cluster's state was read, and how much of it. */
export interface Origin {
  readonly context: string;
  readonly kubernetesVersion: string;
  readonly takenAt: string;
  /** The resources that could not be listed. */
  readonly unread: readonly string[];
}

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
  const header = valueAt(document, [HEADER]);
  if (header === undefined) return undefined;
  const { version, context, kubernetesVersion, takenAt, unread } = isJsonObject(header)
    ? header
    : ({ version: undefined } as Record<string, unknown>);
  if (typeof version === "number" && version > FORMAT_VERSION) {
    throw new InputError(
      file,
      1,
      `this snapshot has format ${version}, and this Berth reads format ${FORMAT_VERSION}: upgrade Berth`,
    );
  }
  if (version !== FORMAT_VERSION || !Array.isArray(unread) || Number.isNaN(Date.parse(String(takenAt)))) {
    throw new InputError(file, 1, "this snapshot's header is damaged");
  }
  return {
    context: String(context),
    kubernetesVersion: String(kubernetesVersion),
    takenAt: String(takenAt),
    unread: unread.map(String),
  };
}
