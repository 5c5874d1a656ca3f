import { isTrue } from "../../api/conditions.ts";
import type * as T from "../../api/generated/types.ts";
import { checkDns1035Label, checkDnsSubdomain } from "../../api/names.ts";
import { jsonEqual } from "../../base/json.ts";
import type { Field } from "../field.ts";
import { checkRootSchema } from "./check-schema.ts";
import { COLUMN_TYPES } from "./columns.ts";
import { type CustomSchema, schemaAt, schemaOfVersion } from "./schema.ts";

type Definition = T.CustomResourceDefinition;
type Version = T.CustomResourceDefinitionVersion;

const APPROVAL = "api-approved.kubernetes.io";
const COLUMN_FORMATS = ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];

export function checkDefinition(definition: Field<Definition>, old: Definition | undefined): void {
  const spec = definition.at("spec");
  const { group, names, preserveUnknownFields } = spec.value;
  const name = definition.at("metadata").at("name");
  if (name.value !== `${names.plural}.${group}`) name.invalid('must be spec.names.plural+"."+spec.group');
  spec
    .at("group")
    .required()
    .is(checkDnsSubdomain)
    .is((text) => (text.includes(".") ? [] : ["should be a domain with at least one dot"]));
  spec.at("scope").required().oneOf(["Cluster", "Namespaced"]);
  if (preserveUnknownFields && !old?.spec.preserveUnknownFields) {
    spec
      .at("preserveUnknownFields")
      .invalid(
        "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead",
      );
  }
  if (spec.value.versions !== old?.spec.versions) checkVersions(spec);
  checkNames(spec.at("names"));
  checkConversion(spec.at("conversion"));
  if (old && isTrue(old.status.conditions, "Established")) {
    spec.at("scope").unchanged(old.spec.scope);
    spec.at("names").at("kind").unchanged(old.spec.names.kind);
  }
  checkStoredVersions(definition);
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group)) checkApproval(definition.at("metadata").at("annotations"));
}

function checkApproval(annotations: Field<T.ObjectMeta["annotations"]>): void {
  const approval = annotations.child(`[${APPROVAL}]`, annotations.value?.[APPROVAL]);
  const [rule, see] = [
    `protected groups must have approval annotation "${APPROVAL}"`,
    "see https://github.com/kubernetes/enhancements/pull/1111",
  ];
  approval
    .required(`${rule}, ${see}`)
    .is((text) =>
      /^(unapproved|\w+:\/\/.)/.test(text)
        ? []
        : [`${rule} with either a URL or a reason starting with "unapproved", ${see}`],
    );
}

function checkNames(names: Field<T.CustomResourceDefinitionNames>): void {
  for (const key of ["plural", "singular"] as const) names.at(key).required().is(checkDns1035Label);
  for (const key of ["kind", "listKind"] as const) {
    names
      .at(key)
      .required()
      .is((text) =>
        checkDns1035Label(text.toLowerCase()).map(
          (fault) => `may have mixed case, but should otherwise match: ${fault}`,
        ),
      );
  }
  for (const key of ["shortNames", "categories"] as const)
    names.at(key).each((name) => void name.is(checkDns1035Label));
  if (names.value.kind === names.value.listKind) names.at("listKind").invalid("kind and listKind may not be the same");
}

function checkConversion(conversion: Field<T.CustomResourceConversion | undefined>): void {
  const { strategy, webhook } = conversion.value ?? {};
  conversion.at("strategy").oneOf(["None", "Webhook"]);
  const clientConfig = conversion.child("webhookClientConfig", webhook?.clientConfig);
  if (strategy !== "Webhook") clientConfig.absent("should not be set when strategy is not set to Webhook");
  else {
    clientConfig.required("required when strategy is set to Webhook");
    conversion.child("conversionReviewVersions", webhook?.conversionReviewVersions).required();
  }
}

export function checkStoredVersions(definition: Field<Definition>): void {
  const { versions } = definition.value.spec;
  const stored = definition.at("status").at("storedVersions");
  if (!stored.value?.length) {
    stored.invalid("must have at least one stored version", null);
    return;
  }
  for (const { name, storage } of versions)
    if (storage && !stored.value.includes(name)) stored.invalid(`must have the storage version ${name}`);
  stored.each((version) => {
    const name = version.value;
    if (versions.some((each) => each.name === name)) return;
    const until = `until a storage migration ensures no data remains persisted in ${name} and removes ${name} from status.storedVersions`;
    version.invalid(
      `missing from spec.versions; ${name} was previously a storage version, and must remain in spec.versions ${until}`,
    );
  });
}

function checkVersions(spec: Field<T.CustomResourceDefinitionSpec>): void {
  const versions = spec.at("versions");
  const names = versions.value.map(({ name }) => name);
  versions.each((version) => {
    version.at("name").is(checkDns1035Label);
    version.at("schema").at("openAPIV3Schema").required();
    if (!version.value.deprecated)
      version.at("deprecationWarning").is(() => ["can only be set for deprecated versions"]);
  });
  if (new Set(names).size < names.length) versions.invalid("must contain unique version names", names);
  if (versions.value.filter(({ storage }) => storage).length !== 1)
    versions.invalid("must have exactly one version marked as storage version", names);

  /** Upstream reports on a part that all versions have alike once, as a part of the spec itself. */
  const checkPart = <Key extends keyof Version>(
    key: Key,
    check: (part: Field<Version[Key]>, version: Version) => void,
  ): void => {
    const [first] = versions.value;
    if (first && versions.value.every((version) => jsonEqual(version[key], first[key]))) {
      check(spec.child(key === "schema" ? "validation" : key, first[key]), first);
    } else versions.each((version) => check(version.child(key, version.value[key]), version.value));
  };
  checkPart(
    "schema",
    (schema, version) =>
      schema.value?.openAPIV3Schema && checkRootSchema(schema.child("openAPIV3Schema", schemaOfVersion(version))),
  );
  checkPart("subresources", (subresources) => subresources.at("scale").ifSet(checkScale));
  checkPart("additionalPrinterColumns", (columns) => columns.each(checkColumn));
  checkPart("selectableFields", (fields, version) => {
    fields.maxItems(8);
    fields.each((field) => checkSelectable(field.at("jsonPath"), schemaOfVersion(version)));
  });
}

const startsWithDot = (path: string): string[] =>
  path.startsWith(".") ? [] : ["must be a simple json path starting with ."];

const under = (where: string, parts: RegExp) => (path: string) =>
  parts.test(path) ? [] : path.startsWith(".") ? [`should be a json path under ${where}`] : startsWithDot(path);

function checkScale(scale: Field<T.CustomResourceSubresourceScale>): void {
  scale
    .at("specReplicasPath")
    .required()
    .is(under(".spec", /^\.spec\./));
  scale
    .at("statusReplicasPath")
    .required()
    .is(under(".status", /^\.status\./));
  scale.at("labelSelectorPath").is(under("either .spec or .status", /^\.(spec|status)\./));
}

function checkColumn(column: Field<T.CustomResourceColumnDefinition>): void {
  const among = (allowed: readonly string[]) => (text: string) =>
    allowed.includes(text) ? [] : [`must be one of ${allowed}`];
  column.at("name").required();
  column.at("type").required(`must be one of ${COLUMN_TYPES}`).is(among(COLUMN_TYPES));
  column.at("format").is(among(COLUMN_FORMATS));
  column.child("JSONPath", column.value.jsonPath).required().is(startsWithDot);
}

function checkSelectable(path: Field<string>, schema: CustomSchema): void {
  const found = schemaAt(schema, path.value);
  if (!found) path.invalid("is an invalid path: does not refer to a valid field");
  else if (!["string", "boolean", "integer"].includes(found.type ?? "")) {
    path.invalid(
      "must point to a field of type string, boolean or integer. Enum string fields and strings with formats are allowed.",
    );
  }
}
