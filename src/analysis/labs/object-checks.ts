// Checks on what objects say, and on where a Service leads.
import { EndpointSlices, Services } from "../../api/generated/resources.ts";
import type { Pod, Service } from "../../api/generated/types.ts";
import type { Labels } from "../../api/object.ts";
import { isReady } from "../../api/pod-state.ts";
import { compareQuantities, QuantityError } from "../../api/quantity.ts";
import { isOf } from "../../api/resource.ts";
import { formatSelector, matches, selectorOfLabels } from "../../api/selector.ts";
import { LABELS } from "../../api/well-known.ts";
import { isJsonObject, jsonEqual, valueAt } from "../../base/json.ts";
import { UserError } from "../../base/user-error.ts";
import { byName } from "../../controllers/workloads/roster.ts";
import { select } from "../../store/select.ts";
import type { Checks } from "./lab.ts";
import { objectAt, podsOf, referenceIn, type Scene, Unmet } from "./scene.ts";

const NONE = "<none>";

const shown = (value: unknown): string => (value === undefined || value === null ? NONE : JSON.stringify(value));
const fieldOf = (object: unknown, field: string): unknown => valueAt(object, field.split("."));

/** A map may have more keys and a list more items than the pattern; null stands for absence. */
function contains(value: unknown, pattern: unknown): boolean {
  if (Array.isArray(pattern)) {
    return Array.isArray(value) && pattern.every((wanted) => value.some((item) => contains(item, wanted)));
  }
  if (isJsonObject(pattern))
    return Object.entries(pattern).every(([key, wanted]) => contains(valueAt(value, [key]), wanted));
  return (value ?? null) === pattern;
}

export function has(scene: Scene, { has: object, field, value, atLeast, atMost }: Checks["has"]): void {
  const found = fieldOf(objectAt(scene, object), field);
  const differs = (wanted: string): Unmet =>
    new Unmet(scene.say("differs", { object, field, found: shown(found), wanted }));
  // A count of zero is left out of a status.
  const against = (bound: string | number): number => {
    try {
      return compareQuantities(`${found ?? 0}`, `${bound}`);
    } catch (error) {
      throw error instanceof QuantityError
        ? new UserError(`the lab bounds ${field} of ${object}, which is no amount`)
        : error;
    }
  };
  if (value !== undefined && !contains(found, value)) throw differs(shown(value));
  if (atLeast !== undefined && against(atLeast) < 0) throw differs(`≥ ${atLeast}`);
  if (atMost !== undefined && against(atMost) > 0) throw differs(`≤ ${atMost}`);
}

/** Of a bare kind: the same objects as at the start, each of them unchanged. */
export function unchanged(scene: Scene, { unchanged: text, fields }: Checks["unchanged"]): void {
  const { cluster, start, say } = scene;
  const { resource, name, namespace } = referenceIn(scene, text);
  const earlier = start.list(resource, namespace).filter(({ metadata }) => !name || metadata.name === name);
  if (name && earlier.length === 0) throw new UserError(`the lab wants ${text} unchanged, but does not start with it`);
  const added = name
    ? undefined
    : cluster.store.list(resource, namespace).find(({ metadata }) => !start.get(resource, metadata));
  if (added) throw new Unmet(say("added", { object: `${resource.singular}/${added.metadata.name}` }));
  for (const before of earlier.sort(byName)) {
    const object = name ? text : `${resource.singular}/${before.metadata.name}`;
    const now = objectAt(scene, object);
    for (const field of fields) {
      const [wanted, found] = differenceOf(fieldOf(before, field), fieldOf(now, field));
      if (wanted !== found) throw new Unmet(say("changed", { object, field, wanted, found }));
    }
  }
}

/** Two values as text; of two maps, only the keys that differ. */
function differenceOf(a: unknown, b: unknown): [string, string] {
  if (jsonEqual(a, b)) return ["", ""];
  if (!isJsonObject(a) || !isJsonObject(b)) return [shown(a), shown(b)];
  const keys = Object.keys({ ...a, ...b }).filter((key) => !jsonEqual(a[key], b[key]));
  const part = (whole: unknown): string =>
    shown(Object.fromEntries(keys.map((key) => [key, valueAt(whole, [key]) ?? null])));
  return [part(a), part(b)];
}

/** Where one port of a Service leads, as kube-proxy would read it: `address:port`, each with the name of its pod. */
function backendsOf({ cluster }: Scene, { metadata }: Service, portName: string): Map<string, string | undefined> {
  const selector = selectorOfLabels({ [LABELS.serviceName]: metadata.name });
  const backends = new Map<string, string | undefined>();
  for (const { ports, endpoints } of select(cluster.store, EndpointSlices, metadata.namespace, selector)) {
    const port = ports?.find(({ name = "" }) => name === portName)?.port;
    for (const { addresses, conditions, targetRef } of port ? (endpoints ?? []) : []) {
      if (conditions?.ready !== false) backends.set(`${addresses[0]}:${port}`, targetRef?.name);
    }
  }
  return backends;
}

export function serves(
  scene: Scene,
  { serves: object, port, targetPort, pods: workload, addresses = [] }: Checks["serves"],
): void {
  const { say } = scene;
  const service = objectAt(scene, object);
  if (!isOf(Services, service)) throw new UserError(`the lab asks what ${object} serves, but that is no Service`);
  const offered = service.spec.ports?.find((each) => each.port === port);
  if (!offered) throw new Unmet(say("noPort", { object, wanted: port }));
  const pods = workload ? podsOf(scene, objectAt(scene, workload)).filter(isReady) : [];
  const wanted = new Map<string, string | undefined>([
    ...pods.map(({ metadata, status }) => [`${status.podIP}:${targetPort}`, metadata.name] as const),
    ...addresses.map((address) => [`${address}:${targetPort}`, undefined] as const),
  ]);
  const found = backendsOf(scene, service, offered.name ?? "");
  const onlyIn = (these: typeof found, those: typeof found): string =>
    [...these].flatMap(([at, pod]) => (those.has(at) ? [] : pod ? `${at} (${pod})` : at)).join(", ");
  const [unserved, misserved] = [onlyIn(wanted, found), onlyIn(found, wanted)];
  const lines = [
    ...(unserved ? [say("unserved", { object, endpoints: unserved }), ...mismatchOf(scene, service, pods)] : []),
    ...(misserved ? [say("misserved", { object, endpoints: misserved })] : []),
  ];
  if (lines.length > 0) throw new Unmet(...lines);
}

function mismatchOf({ say }: Scene, { spec: { selector } }: Service, pods: readonly Pod[]): string[] {
  const missed = pods.find(({ metadata }) => !selector || !matches(selectorOfLabels(selector), metadata.labels));
  const spelled = (matchLabels: Labels | undefined): string => formatSelector({ matchLabels }) || NONE;
  return missed ? [say("selector", { selector: spelled(selector), labels: spelled(missed.metadata.labels) })] : [];
}
