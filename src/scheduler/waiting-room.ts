// A pod that fits nowhere is tried again only after a change that could cure one of its failures.
import {
  CSIDrivers,
  CSINodes,
  CSIStorageCapacities,
  Namespaces,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  Pods,
  Services,
  StorageClasses,
  VolumeAttachments,
} from "../api/generated/resources.ts";
import type { Node, Pod } from "../api/generated/types.ts";
import { type KubeObject, nameInKey } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { claimNamesOf } from "../api/volumes.ts";
import { distinct } from "../base/collections.ts";
import { jsonEqual } from "../base/json.ts";
import type { Context, Trigger, Wake } from "../controllers/controller.ts";
import type { NoteBook } from "../store/notes.ts";
import type { Store } from "../store/store.ts";
import type { Listener } from "../store/table.ts";
import { freedRoomMatters } from "./freed-room.ts";
import type { Failure } from "./rule.ts";
import { type Demand, demandOf } from "./state/demand.ts";
import { placesAlike } from "./state/fleet.ts";
import { anchorOf, keysOfLabels } from "./state/label-keys.ts";
import { disksOf, homeOf, nominationOf, priorityOf, standsAlike } from "./state/resident.ts";

/** What a pod waits for. Replicas that failed together share one. */
interface Wait {
  readonly pod: Pod;
  readonly failures: readonly Failure[];
  /** Its claims, and the label keys of the pods whose coming or going could help. */
  readonly anchors: readonly string[];
  readonly books: readonly Book[];
  /** Its demand, if resources are all the room that it lacks. */
  readonly shortOf: Demand | undefined;
}

/** Waiting pods, by key. */
type Book = NoteBook<Wait>;

const ALL: Book = { name: "waiting pods" };
const FOR_ROOM: Book = { name: "pods waiting for room" };
const FOR_STORAGE: Book = { name: "pods waiting for storage" };

/** Anchors are dealt over a fixed number of books, since a store keeps every book that it has opened. */
const ANCHOR_BOOKS = 256;

function bookOf(anchor: string): Book {
  let hash = 0;
  for (let at = 0; at < anchor.length; at++) hash = (hash * 31 + anchor.charCodeAt(at)) % ANCHOR_BOOKS;
  return { name: `pods waiting for anchor ${hash}` };
}

const claimAnchor = (namespace: string | undefined, name: string | undefined): string => `claim ${namespace}/${name}`;

/** Without failures, a pod waits for its claims alone. */
function waitFor(failures: readonly Failure[], pod: Pod): Wait {
  const anchors = distinct([
    ...failures.flatMap(({ selectors = [] }) => selectors.flatMap(anchorOf)),
    ...claimNamesOf(pod).map((name) => claimAnchor(pod.metadata.namespace, name)),
  ]);
  const books = [ALL, ...anchors.map(bookOf)];
  const ofRoom = failures.filter(({ evictable, selectors }) => evictable && !selectors);
  if (ofRoom.length > 0) books.push(FOR_ROOM);
  if (failures.length > 0 && hasDisks(pod)) books.push(FOR_STORAGE);
  const shortOf = ofRoom.every(({ isShortage }) => isShortage) ? demandOf(pod) : undefined;
  return { pod, failures, anchors, books, shortOf };
}

const hasDisks = (pod: Pod): boolean => disksOf(pod.spec).length > 0;

const sharedWaits = new WeakMap<readonly Failure[], Wait>();

export function startWaiting(store: Store, key: string, pod: Pod, failures: readonly Failure[]): void {
  const wait = sharedWaits.get(failures) ?? waitFor(failures, pod);
  sharedWaits.set(failures, wait);
  for (const book of wait.books) store.notes(book).set(key, wait);
}

export function stopWaiting(store: Store, key: string): void {
  const wait = store.notes(ALL).get(key);
  if (wait) for (const book of wait.books) store.notes(book).set(key, undefined);
}

export function countWaiting(store: Store): number {
  return store.notes(ALL).size;
}

/** Wakes the pods of a book that a change may help. They leave the books, so a burst of changes wakes them once. */
function release(store: Store, book: Book, wake: Wake, helps: (wait: Wait) => boolean = () => true): void {
  const released: { key: string; since: number }[] = [];
  let [last, helped]: [Wait | undefined, boolean] = [undefined, false];
  for (const [key, wait] of store.notes(book).entries()) {
    if (wait !== last) [last, helped] = [wait, helps(wait)];
    if (helped) released.push({ key, since: Number(store.get(Pods, nameInKey(key))?.metadata.resourceVersion) });
  }
  // Those that have waited longest go first. A book's own order does not survive a trial.
  for (const { key } of released.sort((a, b) => a.since - b.since)) {
    stopWaiting(store, key);
    wake(key);
  }
}

function podChanged(store: Store, wake: Wake, before: Pod | undefined, after: Pod | undefined): void {
  if (before && after && standsAlike(before, after)) return;
  const held = before && (homeOf(before) ?? nominationOf(before));
  if (held && store.notes(FOR_ROOM).size > 0) {
    if (!after || held !== (homeOf(after) ?? nominationOf(after))) {
      const matters = freedRoomMatters(store, before);
      release(store, FOR_ROOM, wake, ({ pod, shortOf }) => !shortOf || matters(shortOf, priorityOf(pod)));
    } else if (!jsonEqual(demandOf(before), demandOf(after))) release(store, FOR_ROOM, wake);
  }
  for (const pod of [held && before, after && homeOf(after) && after]) {
    for (const key of pod ? keysOfLabels(pod.metadata.labels) : []) releaseAnchor(store, key, wake);
  }
}

function releaseAnchor(store: Store, anchor: string, wake: Wake): void {
  release(store, bookOf(anchor), wake, ({ anchors }) => anchors.includes(anchor));
}

function nodeChanged(store: Store, wake: Wake, before: Node | undefined, after: Node | undefined): void {
  if (before && after && placesAlike(before, after)) return;
  release(store, ALL, wake, ({ pod, failures }) => {
    // A pod that only waits for its volumes must look again when its node goes.
    if (failures.length === 0) return after === undefined;
    return failures.some((failure) => failure.mayBeCuredBy?.(pod, before, after) ?? true);
  });
}

const STORAGE: readonly Resource[] = [PersistentVolumes, CSINodes, CSIDrivers, CSIStorageCapacities, VolumeAttachments];

export const onPossibleCure: Trigger = (wake: Wake, { store }: Context) => {
  const waiting = store.notes(ALL);
  const react = <T extends KubeObject>(resource: Resource<T>, listener: Listener<T>): void =>
    store.onWrite(resource, (before, after) => waiting.size > 0 && listener(before, after));
  react(Pods, (before, after) => podChanged(store, wake, before, after));
  react(Nodes, (before, after) => nodeChanged(store, wake, before, after));
  for (const resource of STORAGE) react(resource, () => release(store, FOR_STORAGE, wake));
  react(StorageClasses, () => release(store, ALL, wake, ({ pod }) => hasDisks(pod)));
  react(PersistentVolumeClaims, (before, after) => {
    const { namespace, name } = (after ?? before)?.metadata ?? {};
    releaseAnchor(store, claimAnchor(namespace, name), wake);
  });
  react(PersistentVolumes, (...versions) => {
    for (const claim of versions.map((volume) => volume?.spec.claimRef)) {
      if (claim) releaseAnchor(store, claimAnchor(claim.namespace, claim.name), wake);
    }
  });
  react(Namespaces, (before, after) => {
    if (!before || !after || before.metadata.labels === after.metadata.labels) return;
    release(store, ALL, wake, ({ failures }) => failures.some(({ mayBeCuredBy }) => !mayBeCuredBy));
  });
  // A Service's selector shapes the default spread constraints of the pods that it picks.
  react(Services, (before, after) => {
    if (before?.spec.selector === after?.spec.selector) return;
    const { namespace } = (after ?? before)?.metadata ?? {};
    release(store, ALL, wake, ({ pod: { metadata, spec }, failures }) => {
      return (
        metadata.namespace === namespace &&
        !spec.topologySpreadConstraints &&
        failures.some(({ selectors }) => selectors)
      );
    });
  });
};
