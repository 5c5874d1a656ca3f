// Where a volume's data lives, for a pod's volumes and for PersistentVolumes alike.
import type * as T from "../../api/generated/types.ts";
import { checkDnsSubdomain } from "../../api/names.ts";
import { isJsonObject } from "../../base/json.ts";
import type { Field } from "../field.ts";
import { checkNoBacksteps } from "../pod/paths.ts";

/** The fields that a source cannot do without. Of the in-tree plugins that CSI has replaced, no more is checked. */
const NEEDED: Readonly<Record<string, readonly string[]>> = {
  awsElasticBlockStore: ["volumeID"],
  azureDisk: ["diskName", "diskURI"],
  azureFile: ["secretName", "shareName"],
  cephfs: ["monitors"],
  cinder: ["volumeID"],
  configMap: ["name"],
  flexVolume: ["driver"],
  gcePersistentDisk: ["pdName"],
  gitRepo: ["repository"],
  glusterfs: ["endpoints", "path"],
  hostPath: ["path"],
  iscsi: ["targetPortal", "iqn"],
  local: ["path"],
  nfs: ["server", "path"],
  persistentVolumeClaim: ["claimName"],
  photonPersistentDisk: ["pdID"],
  portworxVolume: ["volumeID"],
  rbd: ["monitors", "image"],
  scaleIO: ["gateway", "system", "volumeName"],
  secret: ["secretName"],
  storageos: ["volumeName"],
  vsphereVolume: ["volumePath"],
};

/** As upstream spells them when it refuses a second source. */
const MISNAMED: Readonly<Record<string, string>> = { downwardAPI: "downwarAPI", cephfs: "cephFS" };

/** Checks that exactly one of the sources is set, and that it has what it needs. */
export function checkOneSource<V extends object, Key extends keyof V & string>(
  volume: Field<V>,
  sources: readonly Key[],
  checkFurther: (source: Key) => void,
): void {
  const [first, ...others] = sources.filter((key) => volume.value[key] !== undefined);
  const source: unknown = first && volume.value[first];
  if (!first || !isJsonObject(source)) volume.missing("must specify a volume type");
  else {
    for (const key of NEEDED[first] ?? []) volume.child(first, source).at(key).required();
    checkFurther(first);
  }
  for (const key of others)
    volume.child(MISNAMED[key] ?? key, key).forbidden("may not specify more than 1 volume type");
}

export function checkHostPath(source: Field<T.HostPathVolumeSource>): void {
  if (!source.value.path) return;
  source.at("path").is(checkNoBacksteps);
  source
    .at("type")
    .oneOf(["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"]);
}

export function checkNfs(source: Field<T.NFSVolumeSource>): void {
  if (!source.value.path.startsWith("/")) source.at("path").invalid("must be an absolute path");
}

export function checkDriverName(driver: Field<string>): void {
  driver.required().maxBytes(63);
  driver.is((name) => checkDnsSubdomain(name.toLowerCase()));
}
