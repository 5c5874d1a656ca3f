import { Nodes, Pods } from "../../api/generated/resources.ts";
import type { Node, Pod } from "../../api/generated/types.ts";
import { controllerOf, type KubeObject } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import { jsonEqual } from "../../base/json.ts";
import { byOwner } from "../../store/indexes.ts";
import type { Store } from "../../store/store.ts";

/**
 * What a controller knows of one workload's pods, kept up as they change, so that a small step never reads them all.
 * It must depend on the pods alone, and not on the order in which they came.
 */
export interface Tally {
  /** A pod that changes is taken out as it was, then put in as it is. */
  count(pod: Pod, present: boolean): void;
  countNode?(before: Node | undefined, after: Node | undefined): void;
}

interface Kept<T> {
  readonly uid: string;
  readonly tally: T;
  readonly basis: unknown;
  readonly controllers: readonly string[];
}

/** One store's tallies of one sort. */
class Tallies<T extends Tally> {
  readonly #store: Store;
  readonly #byWorkload = new Map<string, Kept<T>>();
  readonly #byController = new Map<string, readonly Kept<T>[]>();
  #followsNodes = false;

  constructor(store: Store, resource: Resource) {
    this.#store = store;
    store.observe(Pods, (before, after) => {
      if (before) this.#count(before, false);
      if (after) this.#count(after, true);
    });
    store.observe(resource, (before, after) => {
      if (!before || before.metadata.uid === after?.metadata.uid) return;
      this.#drop(before.metadata.uid);
      // A trial's uids come round again, and must not feed the tallies of an earlier one.
      for (const { uid } of this.#byController.get(before.metadata.uid) ?? []) this.#drop(uid);
    });
  }

  find(uid: string, basis: unknown, controllers: readonly string[]): T | undefined {
    const kept = this.#byWorkload.get(uid);
    return kept && jsonEqual(kept.basis, basis) && jsonEqual(kept.controllers, controllers) ? kept.tally : undefined;
  }

  keep(kept: Kept<T>): T {
    const { uid, tally, controllers } = kept;
    this.#drop(uid);
    if (tally.countNode) this.#followNodes(tally);
    this.#byWorkload.set(uid, kept);
    for (const controller of controllers) {
      this.#byController.set(controller, [...(this.#byController.get(controller) ?? []), kept]);
      for (const pod of this.#store.lookup(byOwner(Pods), controller)) {
        if (controllerOf(pod)?.uid === controller) tally.count(pod, true);
      }
    }
    return tally;
  }

  #followNodes(fresh: T): void {
    for (const node of this.#store.list(Nodes)) fresh.countNode?.(undefined, node);
    if (this.#followsNodes) return;
    this.#followsNodes = true;
    this.#store.observe(Nodes, (before, after) => {
      for (const { tally } of this.#byWorkload.values()) tally.countNode?.(before, after);
    });
  }

  #count(pod: Pod, present: boolean): void {
    const controller = controllerOf(pod);
    const tallies = controller && this.#byController.get(controller.uid);
    if (tallies) for (const { tally } of tallies) tally.count(pod, present);
  }

  #drop(uid: string): void {
    const kept = this.#byWorkload.get(uid);
    this.#byWorkload.delete(uid);
    for (const controller of kept?.controllers ?? []) {
      const others = this.#byController.get(controller)?.filter((other) => other !== kept);
      if (others?.length) this.#byController.set(controller, others);
      else this.#byController.delete(controller);
    }
  }
}

/**
 * Gives a workload's tally. `basis` is all that it depends on besides the pods: when that changes, it is counted anew.
 * `controllers` are the uids whose pods it counts; by default, the workload's own.
 */
export type TallyOf<Basis, T> = (store: Store, workload: KubeObject, basis: Basis, controllers?: string[]) => T;

export function tallied<Basis, T extends Tally>(resource: Resource, make: (basis: Basis) => T): TallyOf<Basis, T> {
  const view = (store: Store): Tallies<T> => new Tallies(store, resource);
  return (store, { metadata: { uid } }, basis, controllers = [uid]) => {
    const tallies = store.view(view);
    return tallies.find(uid, basis, controllers) ?? tallies.keep({ uid, tally: make(basis), basis, controllers });
  };
}
