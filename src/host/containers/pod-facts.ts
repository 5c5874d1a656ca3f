// What a container can be told about its pod, and about the ConfigMaps and Secrets that the pod names.
import { ConfigMaps, Nodes, Secrets } from "../../api/generated/resources.ts";
import type { Container, ObjectFieldSelector, Pod, ResourceFieldSelector } from "../../api/generated/types.ts";
import { allContainers } from "../../api/pod-state.ts";
import { milliValue } from "../../api/quantity.ts";
import { labelValue } from "../../api/selector.ts";
import { isJsonObject, valueAt } from "../../base/json.ts";
import type { Store } from "../../store/store.ts";
import { LOOPBACK } from "../traffic/flows.ts";

export interface PodFacts {
  readonly pod: Pod;
  readonly address: string;
  readonly store: Store;
}

export type DataKind = "configmap" | "secret";

/** The keys and values of a ConfigMap or a Secret. One that is missing and not `optional` is an error. */
export function dataOf({ pod, store }: PodFacts, kind: DataKind, name = "", optional = false): Map<string, Buffer> {
  const key = { namespace: pod.metadata.namespace, name };
  const [map, secret] =
    kind === "secret" ? [undefined, store.get(Secrets, key)] : [store.get(ConfigMaps, key), undefined];
  if (!map && !secret && !optional) throw new Error(`${kind} "${name}" not found`);
  const decoded = (data: object | undefined, encoding: BufferEncoding): [string, Buffer][] =>
    Object.entries(data ?? {}).map(([each, value]) => [each, Buffer.from(value, encoding)]);
  return new Map([...decoded(map?.data, "utf8"), ...decoded(map?.binaryData ?? secret?.data, "base64")]);
}

export function fieldOf({ pod, address }: PodFacts, { fieldPath }: ObjectFieldSelector): string {
  if (/^status\.podIPs?$/.test(fieldPath)) return address;
  if (/^status\.hostIPs?$/.test(fieldPath)) return pod.status.hostIP ?? LOOPBACK;
  const [, map, key = ""] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldPath) ?? [];
  if (map) return labelValue(map === "labels" ? pod.metadata.labels : pod.metadata.annotations, key) ?? "";
  const value = valueAt(pod, fieldPath.split(".")) ?? "";
  if (!isJsonObject(value)) return `${value}`;
  return Object.keys(value)
    .sort()
    .map((each) => `${each}=${JSON.stringify(value[each])}`)
    .join("\n");
}

/** A limit that is not set stands for all that the node has. */
export function amountOf({ pod, store }: PodFacts, selector: ResourceFieldSelector, asking?: Container): string {
  const { containerName, resource, divisor = "1" } = selector;
  const container = allContainers(pod.spec).find(({ name }) => name === containerName) ?? asking;
  const [side, name = ""] = resource.split(".");
  const allocatable = store.get(Nodes, { name: pod.spec.nodeName ?? "" })?.status.allocatable;
  const amount =
    side === "limits"
      ? (container?.resources?.limits?.[name] ?? allocatable?.[name])
      : container?.resources?.requests?.[name];
  return `${Math.ceil(milliValue(amount ?? "0") / (milliValue(divisor) || 1000))}`;
}
