import type { PerRow } from "./census.ts";
import type { NodeTable } from "./node-table.ts";
import { NO_CELL, type Partition } from "./partition.ts";
import type { Resident } from "./resident.ts";
import { addTo } from "./shelves.ts";

/** What a resident adds to a counter. `supposed`: it has not moved, but a what-if on its node pretends so. */
export type Weigh = (resident: Resident, supposed: boolean) => number;

/** For one pod's rule: a sum over the residents of each domain of a topology key. */
export class DomainCounter {
  readonly topologyKey: string;
  readonly topology: Partition;
  /** By domain. Sums of zero are left out. */
  readonly sums = new Map<number, number>();
  readonly weigh: Weigh;

  constructor(table: NodeTable, topologyKey: string, weigh: Weigh) {
    this.topologyKey = topologyKey;
    this.topology = table.topology(topologyKey);
    this.weigh = weigh;
  }

  /** Whether a node has the topology label. */
  covers(row: number): boolean {
    return this.topology.at(row) !== NO_CELL;
  }

  /** The sum in a node's domain. */
  at(row: number): number {
    return this.sums.get(this.topology.at(row)) ?? 0;
  }

  /** Starts from the residents that are there now. */
  include(perRow: PerRow, weight = 1): this {
    for (const [row, count] of perRow) this.#add(row, count * weight);
    return this;
  }

  /** Takes note of a resident that came or went, and returns whether a sum changed. */
  shift(resident: Resident, delta: number, supposed: boolean): boolean {
    return this.#add(resident.row, delta * this.weigh(resident, supposed));
  }

  /** Whether the residents of a node count. */
  protected counts(row: number): boolean {
    return this.covers(row);
  }

  #add(row: number, amount: number): boolean {
    if (amount === 0 || !this.counts(row)) return false;
    addTo(this.sums, this.topology.at(row), amount);
    return true;
  }
}
