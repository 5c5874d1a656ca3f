// From what a client sent to an object that belongs at the request's URL.
import { DecodeError, formatPath } from "../api/decode.ts";
import { type ApiError, badRequest } from "../api/errors.ts";
import { type KubeObject, withMetadata } from "../api/object.ts";
import type { JsonObject, JsonPath } from "../base/json.ts";
import type { Kind } from "../kinds/kind.ts";
import { readObject } from "./read-object.ts";

const MOST_FAULTS = 100;

export interface Reading {
  readonly fieldValidation: string;
  /** Keys that the body gave twice. They are treated as unknown fields are. */
  readonly repeatedFields?: readonly JsonPath[] | undefined;
  readonly warn?: ((warning: string) => void) | undefined;
}

export interface Place {
  readonly namespace: string | undefined;
  /** Absent for a collection. */
  readonly name: string | undefined;
}

/** `refusal` words what is wrong; by default, as for the body of a POST or a PUT. */
export function readClientObject<T extends KubeObject>(
  kind: Kind<T>,
  json: JsonObject,
  { fieldValidation, repeatedFields = [], warn }: Reading,
  refusal?: (why: string) => ApiError,
): T {
  const { apiVersion, version, kind: name } = kind.resource;
  const type = { kind: name, apiVersion };
  const [sentKind, sentApiVersion] = [json.kind || name, json.apiVersion || apiVersion];
  if (typeof sentKind !== "string" || typeof sentApiVersion !== "string") {
    throw badRequest("couldn't get version/kind: kind and apiVersion must be strings");
  }
  const sentVersion = sentApiVersion.split("/").at(-1);
  const refuse = (why: string): never => {
    throw (
      refusal?.(why) ?? badRequest(`${sentKind} in version "${sentVersion}" cannot be handled as a ${name}: ${why}`)
    );
  };
  if (sentKind !== name) refuse(`converting (${sentVersion}.${sentKind}) to (${version}.${name}): unknown conversion`);
  if (sentApiVersion !== apiVersion) {
    throw badRequest(
      `the API version in the data (${sentApiVersion}) does not match the expected API version (${apiVersion})`,
    );
  }
  try {
    const { value, unknownFields } = readObject(
      kind,
      json.kind && json.apiVersion ? json : { ...type, ...json, ...type },
    );
    const faults = [...described("unknown", unknownFields), ...described("duplicate", repeatedFields)];
    if (fieldValidation === "Strict" && faults.length > 0) refuse(`strict decoding error: ${faults.join(", ")}`);
    if (fieldValidation === "Warn") for (const warning of faults) warn?.(warning);
    return value;
  } catch (error) {
    if (error instanceof DecodeError) refuse(error.message);
    throw error;
  }
}

const described = (fault: string, fields: readonly JsonPath[]): string[] =>
  fields.slice(0, MOST_FAULTS).map((path) => `${fault} field ${JSON.stringify(formatPath(path))}`);

/** Fills in the namespace of the URL, and refuses an object that names another place. */
export function placedAt<T extends KubeObject>(object: T, { namespace, name }: Place): T {
  const { metadata } = object;
  if (name !== undefined && !metadata.name) {
    throw badRequest(`the name of the object (${name} based on URL) was undeterminable: name must be provided`);
  }
  if (name !== undefined && metadata.name !== name) {
    throw badRequest(`the name of the object (${metadata.name}) does not match the name on the URL (${name})`);
  }
  if (metadata.namespace === namespace) return object;
  if (namespace && metadata.namespace) {
    throw badRequest("the namespace of the provided object does not match the namespace sent on the request");
  }
  return withMetadata(object, { namespace });
}
