import type * as T from "../../api/generated/types.ts";
import { checkDnsLabel, checkDnsSubdomain } from "../../api/names.ts";
import { compareQuantities } from "../../api/quantity.ts";
import { checkedOnce, type Field } from "../field.ts";
import { checkTemplateMetadata } from "../metadata.ts";
import { checkClaimSpec } from "../storage/claim-checks.ts";
import { checkDriverName, checkHostPath, checkNfs, checkOneSource } from "../storage/sources.ts";
import { checkFieldRef, checkResourceFieldRef, FIELDS_OF_VOLUMES } from "./environment-checks.ts";
import { checkDescending, checkProjectedPath } from "./paths.ts";

/** Of two sources in one volume, the later in this order is the one refused. */
const SOURCES =
  "emptyDir hostPath gitRepo gcePersistentDisk awsElasticBlockStore secret nfs iscsi glusterfs flocker persistentVolumeClaim rbd cinder cephfs quobyte downwardAPI fc flexVolume configMap azureFile vsphereVolume photonPersistentDisk portworxVolume azureDisk storageos projected scaleIO csi ephemeral".split(
    " ",
  ) as (keyof T.Volume)[];

const checkMode = (mode: Field<number | undefined>): void =>
  mode.between(0, 0o777, "must be a number between 0 and 0777 (octal), both inclusive");

function checkKeyToPath(item: Field<T.KeyToPath>): void {
  item.at("key").required();
  item.at("path").required().is(checkProjectedPath);
  checkMode(item.at("mode"));
}

function checkKeyedFiles(source: Field<T.SecretVolumeSource | T.ConfigMapVolumeSource>): void {
  checkMode(source.at("defaultMode"));
  source.at("items").each(checkKeyToPath);
}

function checkDownwardFile(file: Field<T.DownwardAPIVolumeFile>): void {
  const { fieldRef, resourceFieldRef } = file.value;
  file.at("path").required().is(checkProjectedPath);
  file.at("fieldRef").ifSet((reference) => checkFieldRef(reference, FIELDS_OF_VOLUMES));
  if (!fieldRef) file.at("resourceFieldRef").ifSet((reference) => checkResourceFieldRef(reference, true));
  if (fieldRef && resourceFieldRef)
    file.invalid("fieldRef and resourceFieldRef can not be specified simultaneously", "resource");
  if (!fieldRef && !resourceFieldRef) file.missing("one of fieldRef and resourceFieldRef is required");
  checkMode(file.at("mode"));
}

function checkProjected(projected: Field<T.ProjectedVolumeSource>): void {
  const paths = new Set<string>();
  const claim = (path: string, owner: string): void => {
    if (path && paths.has(path)) projected.invalid("conflicting duplicate paths", owner);
    paths.add(path);
  };
  checkMode(projected.at("defaultMode"));
  projected.at("sources").each((source) => {
    for (const key of ["secret", "configMap"] as const) {
      source.at(key).ifSet((keyed) => {
        keyed.at("name").required();
        keyed.at("items").each((item) => {
          checkKeyToPath(item);
          claim(item.value.path, keyed.value.name ?? "");
        });
      });
    }
    for (const file of source.value.downwardAPI?.items ?? []) {
      checkDownwardFile(source.child("downwardAPI", file));
      claim(file.path, file.path);
    }
    source.at("serviceAccountToken").ifSet((token) => {
      token.at("expirationSeconds").atLeast(600, "may not specify a duration less than 10 minutes");
      token.at("expirationSeconds").atMost(2 ** 32, "may not specify a duration larger than 2^32 seconds");
      projected.child("path", token.value.path).required().is(checkProjectedPath);
    });
    if (Object.values(source.value).filter(Boolean).length > 1)
      source.forbidden("may not specify more than 1 volume type per source");
  });
}

function checkClaimTemplate(template: Field<T.PersistentVolumeClaimTemplate>): void {
  const metadata = template.at("metadata");
  const { labels: _, annotations: __, ...others } = metadata.value;
  checkTemplateMetadata(metadata);
  for (const [key, value] of Object.entries(others)) metadata.child(key, value).absent("cannot be set");
  checkClaimSpec(template.at("spec"));
}

function checkSource(only: Field<Partial<T.Volume>>): void {
  only
    .at("emptyDir")
    .at("sizeLimit")
    .ifSet((limit) => {
      if (compareQuantities(limit.value, "0") < 0) limit.forbidden("SizeLimit field must be a valid resource quantity");
    });
  only.at("hostPath").ifSet(checkHostPath);
  only.at("gitRepo").at("directory").is(checkDescending);
  only.at("secret").ifSet(checkKeyedFiles);
  only.at("configMap").ifSet(checkKeyedFiles);
  only.at("nfs").ifSet(checkNfs);
  only.at("downwardAPI").ifSet((source) => {
    checkMode(source.at("defaultMode"));
    for (const file of source.value.items ?? []) checkDownwardFile(source.holding(file));
  });
  only.at("projected").ifSet(checkProjected);
  only.at("csi").ifSet((source) => {
    checkDriverName(source.at("driver"));
    source
      .at("nodePublishSecretRef")
      .ifSet((reference) => source.child("name", reference.at("name").required().value).is(checkDnsSubdomain));
  });
  only.at("ephemeral").ifSet((source) => source.at("volumeClaimTemplate").required().ifSet(checkClaimTemplate));
}

/** Most pods have the same volume for their ServiceAccount's token. */
const checkItsSource = checkedOnce<T.Volume>((volume) =>
  checkOneSource(volume, SOURCES, (key) => checkSource(volume.holding({ [key]: volume.value[key] }))),
);

/** Returns the sound volumes, by name. A mount of any other is refused too. */
export function checkVolumes(volumes: Field<readonly T.Volume[] | undefined>): Map<string, T.Volume> {
  const sound = new Map<string, T.Volume>();
  volumes.each((volume) => {
    const name = volume.at("name");
    const passes = volume.passes(() => {
      checkItsSource(volume);
      name.required().is(checkDnsLabel);
      if (sound.has(name.value)) name.duplicate();
    });
    if (passes) sound.set(name.value, volume.value);
  });
  return sound;
}
