import { Namespaces, Nodes, PodDisruptionBudgets, Pods, Services } from "../../api/generated/resources.ts";
import type { Node, Pod } from "../../api/generated/types.ts";
import { jsonEqual } from "../../base/json.ts";
import type { Store, View } from "../../store/store.ts";
import { Census } from "./census.ts";
import { ChangeLog } from "./change-log.ts";
import { NodeTable } from "./node-table.ts";
import { readsOrdinals } from "./ordinal-labels.ts";
import { homeOf, nominationOf, priorityOf, type Resident, residentOf, standsAlike } from "./resident.ts";
import { addTo, Shelves } from "./shelves.ts";

/** The nodes and what is on them, in the form that placement reads. Every step of it can be undone. */
export class Fleet {
  readonly table = new NodeTable();
  readonly log = new ChangeLog();
  readonly census: Census;
  /** By row, the residents that hold host ports or disks. */
  readonly holders = new Shelves<number, Resident>();
  /** By row. */
  readonly nominees = new Shelves<number, Resident>();
  /** How many residents have each priority. */
  readonly priorities = new Map<number, number>();
  /** Moves on at each change that the log does not tell of, and after which a pod must be judged afresh. */
  epoch = 0;
  /** Moves on at each change to which victims are preferred: start times and budgets. */
  victimEpoch = 0;
  /** How many Services, residents and nominees select pods by an ordinal label. */
  ordinalReaders = 0;
  readonly #store: Store;
  /** By row: its residents and nominees. */
  readonly #guests: Map<Pod, Resident>[] = [];

  constructor(store: Store) {
    this.#store = store;
    this.census = new Census(store, this.log);
    store.observe(Nodes, (before, after) => this.#nodeChanged(before, after));
    store.observe(Pods, (before, after) => this.#podChanged(before, after));
    store.observe(PodDisruptionBudgets, () => this.victimEpoch++);
    store.observe(Services, (before, after) => {
      if (before?.spec.selector === after?.spec.selector) return;
      this.epoch++;
      this.ordinalReaders += Number(readsOrdinals(after?.spec.selector)) - Number(readsOrdinals(before?.spec.selector));
    });
    store.observe(Namespaces, (before, after) => {
      if (before?.metadata.labels === after?.metadata.labels) return;
      this.epoch++;
      this.census.forgetCounts();
    });
  }

  residentsOf(row: number): Resident[] {
    const nominees = this.nominees.at(row);
    return [...(this.#guests[row]?.values() ?? [])].filter((guest) => !nominees.has(guest));
  }

  nomineesFor(node: string): ReadonlySet<Resident> {
    return this.nominees.at(this.table.rowOf(node) ?? -1);
  }

  /** Takes up or frees a resident's room, and nothing else. For what-ifs on one node, which must take it back. */
  occupy(resident: Resident, delta: number): void {
    this.table.charge(resident.row, resident.demand, delta);
    if (resident.ports.length + resident.disks.length > 0) this.holders.file(resident.row, resident, delta);
  }

  /** Runs `work` as if the stored pod of this name held no room anywhere. */
  without<Result>({ metadata }: Pod, work: () => Result): Result {
    const stored = this.#store.get(Pods, metadata);
    if (!stored || !nodeNameOf(stored)) return work();
    this.#podChanged(stored, undefined);
    try {
      return work();
    } finally {
      this.#podChanged(undefined, stored);
    }
  }

  #nodeChanged(before: Node | undefined, after: Node | undefined): void {
    const name = (after ?? before)?.metadata.name ?? "";
    const row = this.#take(name);
    if (before && after && placesAlike(before, after)) {
      this.table.nodes[row] = after;
      return;
    }
    this.epoch++;
    this.table.set(row, after);
    this.#release(name, row);
  }

  #podChanged(before: Pod | undefined, after: Pod | undefined): void {
    const [from, to] = [before && nodeNameOf(before), after && nodeNameOf(after)];
    if (before && from) {
      const row = this.#take(from);
      const guests = this.#guests[row];
      const guest = guests?.get(before);
      guests?.delete(before);
      if (guest && after && standsAlike(before, after)) {
        if (before.status.startTime !== after.status.startTime) this.victimEpoch++;
        guest.pod = after;
        guests?.set(after, guest);
        return;
      }
      if (guest) this.#move(guest, -1);
      this.#release(from, row);
    }
    if (after && to) {
      const guest = residentOf(after, this.#take(to));
      this.#guests[guest.row]?.set(after, guest);
      this.#move(guest, 1);
    }
  }

  #move(guest: Resident, delta: -1 | 1): void {
    const isResident = homeOf(guest.pod) !== undefined;
    this.log.add(guest, isResident ? delta : 0);
    if (guest.terms.length > 0 && readsOrdinals(guest.terms)) this.ordinalReaders += delta;
    if (isResident) {
      this.occupy(guest, delta);
      this.census.file(guest, delta);
      addTo(this.priorities, priorityOf(guest.pod), delta);
    } else this.nominees.file(guest.row, guest, delta);
  }

  #take(name: string): number {
    const row = this.table.take(name);
    if (row === this.#guests.length) {
      this.#guests.push(new Map());
      // The table's arrays may have been replaced by wider ones.
      this.epoch++;
    }
    return row;
  }

  #release(name: string, row: number): void {
    if (!this.table.nodes[row] && this.#guests[row]?.size === 0) this.table.giveUp(name, row);
  }
}

export const fleetView: View<Fleet> = (store) => new Fleet(store);

const nodeNameOf = (pod: Pod): string | undefined => homeOf(pod) ?? nominationOf(pod);

/** A heartbeat, a condition or an annotation changes nothing for placement. */
export function placesAlike(a: Node, b: Node): boolean {
  return (
    jsonEqual(a.metadata.labels, b.metadata.labels) &&
    jsonEqual(a.spec, b.spec) &&
    jsonEqual(a.status.allocatable, b.status.allocatable) &&
    jsonEqual(a.status.images, b.status.images)
  );
}
