import { Secrets } from "../../api/generated/resources.ts";
import type { Secret } from "../../api/generated/types.ts";
import { mapValues, sumOf } from "../../base/collections.ts";
import { isJsonObject } from "../../base/json.ts";
import { amend } from "../amend.ts";
import { AGE, NAME, text } from "../columns.ts";
import { type Field, validator } from "../field.ts";
import type { Kind } from "../kind.ts";
import { checkFrozen, checkKeys, decodedBytes, MOST_DATA_BYTES } from "./config-map.ts";

const ACCOUNT_NAME = "kubernetes.io/service-account.name";

function defaults(secret: Secret): Secret {
  const { stringData, data, type = "Opaque" } = secret;
  const written = stringData && mapValues(stringData, (text) => Buffer.from(text).toString("base64"));
  return amend(secret, { data: written ? { ...data, ...written } : data, stringData: undefined, type });
}

/** The parser's own message would quote the secret. */
function checkRegistryLogin(entry: Field<string | undefined>): void {
  if (entry.value === undefined) {
    entry.missing();
    return;
  }
  try {
    if (isJsonObject(JSON.parse(Buffer.from(entry.value, "base64").toString()) ?? {})) return;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  entry.invalid(entry.value ? "must be a JSON object" : "unexpected end of JSON input", "<secret contents redacted>");
}

function checkType(secret: Field<Secret>): void {
  const { type, data, metadata } = secret.value;
  const entry = (key: string): Field<string | undefined> => secret.at("data").child(`[${key}]`, data?.[key]);
  const lacking = (...keys: string[]): Field<unknown>[] => keys.map(entry).filter(({ value }) => value === undefined);
  if (type === "kubernetes.io/service-account-token") {
    secret.at("metadata").at("annotations").child(`[${ACCOUNT_NAME}]`, metadata.annotations?.[ACCOUNT_NAME]).required();
  } else if (type === "kubernetes.io/dockercfg") checkRegistryLogin(entry(".dockercfg"));
  else if (type === "kubernetes.io/dockerconfigjson") checkRegistryLogin(entry(".dockerconfigjson"));
  else if (type === "kubernetes.io/ssh-auth") entry("ssh-privatekey").required();
  else if (type === "kubernetes.io/tls") for (const field of lacking("tls.crt", "tls.key")) field.missing();
  else if (type === "kubernetes.io/basic-auth") {
    const fields = lacking("username", "password");
    if (fields.length === 2) for (const field of fields) field.missing();
  }
}

export const secret: Kind<Secret> = {
  resource: Secrets,
  defaults,
  validate: validator((object, old) => {
    if (old) object.at("type").unchanged(old.type);
    checkFrozen(object, old);
    checkKeys(object.at("data"));
    if (sumOf(Object.values(object.value.data ?? {}), decodedBytes) > MOST_DATA_BYTES)
      object.at("data").tooLong(MOST_DATA_BYTES);
    checkType(object);
  }),
  columns: [
    NAME,
    text("Type", ({ type }) => type ?? ""),
    text("Data", ({ data }) => Object.keys(data ?? {}).length),
    AGE,
  ],
  fields: { type: ({ type }) => type ?? "" },
};
