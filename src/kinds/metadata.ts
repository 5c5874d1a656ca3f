import type { FieldError } from "../api/field-error.ts";
import { quoted } from "../api/field-error.ts";
import type { ObjectMeta, OwnerReference } from "../api/generated/types.ts";
import {
  byteLength,
  checkDnsLabel,
  checkDnsSubdomain,
  checkLabelKey,
  checkPathSegment,
  nameRule,
} from "../api/names.ts";
import type { KubeObject, Labels, Metadata } from "../api/object.ts";
import { FINALIZERS } from "../api/well-known.ts";
import { sumOf } from "../base/collections.ts";
import { type Check, checkedOnce, Field } from "./field.ts";
import { goStruct } from "./go-values.ts";
import type { Kind } from "./kind.ts";
import { checkLabels } from "./selectors.ts";

const ANNOTATION_BYTES = 256 * 1024;
const STANDARD_FINALIZERS: readonly string[] = ["kubernetes", FINALIZERS.orphan, FINALIZERS.foreground];
const checkSubdomainName = nameRule(checkDnsSubdomain);

export const checkAnnotations: Check<Labels> = checkedOnce((annotations) => {
  const entries = Object.entries(annotations.value);
  for (const [key] of entries) annotations.holding(key).is((text) => checkLabelKey(text.toLowerCase()));
  if (sumOf(entries, ([key, value]) => byteLength(key) + byteLength(value)) > ANNOTATION_BYTES) {
    annotations.tooLong(ANNOTATION_BYTES);
  }
});

const checkOwners = checkedOnce<readonly OwnerReference[]>((owners) => {
  let controller: string | undefined;
  for (const owner of owners.value) {
    const field = owners.holding(owner);
    if (!/^([^/]*\/)?[^/]+$/.test(owner.apiVersion)) field.at("apiVersion").invalid("version must not be empty");
    for (const key of ["kind", "name", "uid"] as const) if (!owner[key]) field.at(key).invalid("must not be empty");
    if (owner.apiVersion === "v1" && owner.kind === "Event") {
      field.invalid("/v1, Kind=Event is disallowed from being an owner", goStruct("meta.v1.OwnerReference", owner));
    }
    if (!owner.controller) continue;
    const named = `${owner.kind}/${owner.name}`;
    const found = `Found "true" in references for ${controller} and ${named}`;
    const shown = controller && goStruct("meta.v1.OwnerReference", owners.value);
    if (controller) owners.invalid(`Only one reference can have Controller set to true. ${found}`, shown);
    controller ??= named;
  }
});

export function checkFinalizerDomain(finalizer: Field<string>): void {
  if (finalizer.value.includes("/") || STANDARD_FINALIZERS.includes(finalizer.value)) return;
  finalizer.invalid("name is neither a standard finalizer name nor is it fully qualified");
}

const checkFinalizers = checkedOnce<readonly string[]>((finalizers) => {
  for (const name of finalizers.value) finalizers.holding(name).is(checkLabelKey);
  const { orphan, foreground } = FINALIZERS;
  if (finalizers.value.includes(orphan) && finalizers.value.includes(foreground)) {
    finalizers.invalid(`finalizer ${orphan} and ${foreground} cannot be both set`);
  }
});

function checkIdentity(
  metadata: Field<Metadata>,
  check: NonNullable<Kind["checkName"]>,
  old: Metadata | undefined,
): void {
  metadata.at("generateName").is((prefix) => (old ? checkPathSegment : check)(prefix, true));
  if (old) return;
  metadata
    .at("name")
    .required("name or generateName is required")
    .is((name) => check(name, false));
  metadata.at("namespace").is(checkDnsLabel);
}

function checkUpdate(metadata: Field<Metadata>, old: Metadata): void {
  const added = metadata.value.finalizers?.filter((name) => !old.finalizers?.includes(name)) ?? [];
  if (old.deletionTimestamp && added.length > 0) {
    const found = `found new finalizers []string{${added.toSorted().map(quoted).join(", ")}}`;
    metadata.at("finalizers").forbidden(`no new finalizers can be added if the object is being deleted, ${found}`);
  }
  metadata.at("deletionTimestamp").unchanged(old.deletionTimestamp);
  metadata.at("deletionGracePeriodSeconds").unchanged(old.deletionGracePeriodSeconds);
}

export function validateMetadata<T extends KubeObject>(kind: Kind<T>, object: T, old: T | undefined): FieldError[] {
  const metadata = new Field(object.metadata, [], undefined, "metadata");
  checkIdentity(metadata, kind.checkName ?? checkSubdomainName, old?.metadata);
  metadata.at("generation").atLeast(0);
  metadata.at("labels").ifSet(checkLabels);
  metadata.at("annotations").ifSet(checkAnnotations);
  metadata.at("ownerReferences").ifSet(checkOwners);
  metadata.at("finalizers").ifSet(checkFinalizers);
  if (old) checkUpdate(metadata, old.metadata);
  if (kind.resource.schema && !kind.takesAnyFinalizer) metadata.at("finalizers").each(checkFinalizerDomain);
  return metadata.errors;
}

/** Of a template for objects, only labels and annotations count. */
export function checkTemplateMetadata(metadata: Field<ObjectMeta>): void {
  metadata.at("annotations").ifSet(checkAnnotations);
  metadata.at("labels").ifSet(checkLabels);
}
