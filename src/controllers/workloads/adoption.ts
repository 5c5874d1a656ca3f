// A workload takes the objects that match its selector and have no controller, and lets go those that stop matching.
import { Pods } from "../../api/generated/resources.ts";
import { controlledBy, controllerOf, isDeleting, type KubeObject, keyOf, withMetadata } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import { matches, type Selector } from "../../api/selector.ts";
import { distinct } from "../../base/collections.ts";
import { indexOfAny, ownedBy } from "../../store/indexes.ts";
import { selectorsOf } from "../../store/select.ts";
import { on, type Trigger } from "../controller.ts";
import type { Pass } from "./pass.ts";
import { byName, type Roster } from "./roster.ts";

/** Objects without a controller stand under their namespace, and under each label's value in it. */
const orphans = indexOfAny((object) => {
  if (controllerOf(object) || isDeleting(object)) return undefined;
  const { namespace = "", labels = {} } = object.metadata;
  return [namespace, ...Object.values(labels).map((value) => `${namespace} ${value}`)];
});

function orphansMatching<T extends KubeObject>({ store, owner }: Pass, resource: Resource<T>, selector: Selector): T[] {
  const { namespace = "" } = owner.metadata;
  if (isDeleting(owner) || store.countAt(orphans(resource), namespace) === 0) return [];
  const values = selector.findLast(({ operator }) => operator === "In")?.values;
  const keys = values ? distinct(values).map((value) => `${namespace} ${value}`) : [namespace];
  return keys
    .flatMap((key) => store.lookup(orphans(resource), key))
    .filter(({ metadata }) => matches(selector, metadata.labels))
    .sort(byName);
}

function setControlled<T extends KubeObject>(pass: Pass, resource: Resource<T>, object: T, controlled: boolean): T {
  const owners = object.metadata.ownerReferences?.filter(({ uid }) => uid !== pass.owner.metadata.uid) ?? [];
  if (controlled) owners.push(controlledBy(pass.owner));
  return pass.api.write(resource, withMetadata(object, { ownerReferences: owners.length > 0 ? owners : undefined }));
}

/** Adopts and releases pods. */
export function claimPods(pass: Pass, selector: Selector, roster: Roster): void {
  if (isDeleting(pass.owner)) return;
  for (const pod of [...roster.strays].sort(byName)) setControlled(pass, Pods, pod, false);
  for (const pod of orphansMatching(pass, Pods, selector)) if (roster.claims(pod)) setControlled(pass, Pods, pod, true);
}

/** Adopts and releases objects of which a workload has few, and returns those that it controls. */
export function claimAll<T extends KubeObject>(pass: Pass, resource: Resource<T>, selector: Selector): T[] {
  const { store, owner } = pass;
  const claimed: T[] = [];
  for (const object of ownedBy(store, resource, owner).sort(byName)) {
    if (controllerOf(object)?.uid !== owner.metadata.uid) continue;
    if (matches(selector, object.metadata.labels)) claimed.push(object);
    else if (!isDeleting(owner)) setControlled(pass, resource, object, false);
  }
  for (const orphan of orphansMatching(pass, resource, selector)) {
    claimed.push(setControlled(pass, resource, orphan, true));
  }
  return claimed;
}

/** Wakes the workloads that could adopt an object. */
export function onOrphan<Owner extends KubeObject>(
  resource: Resource,
  owner: Resource<Owner>,
  selectorOf: (owner: Owner) => Selector,
): Trigger {
  const selecting = selectorsOf(owner, selectorOf);
  return on(resource, (before, after, wake, { store }) => {
    if (!after || controllerOf(after)) return;
    if (before && before.metadata.labels === after.metadata.labels && !controllerOf(before)) return;
    const keys = selecting(store, after).map(({ metadata }) => keyOf(metadata));
    for (const key of keys.sort()) wake(key);
  });
}
