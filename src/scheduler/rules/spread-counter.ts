import { acceptsNode } from "../../api/node-selector.ts";
import { labelValue } from "../../api/selector.ts";
import { barringTaints } from "../../api/taints.ts";
import type { Subject } from "../rule.ts";
import { DomainCounter } from "../state/domain-counter.ts";
import type { Partition } from "../state/partition.ts";
import type { Resident } from "../state/resident.ts";
import { addTo } from "../state/shelves.ts";
import { requiredLabelKeys } from "./node-affinity.ts";
import type { Spread } from "./spread-constraints.ts";

/** Counts a constraint's pods by domain, on the nodes that its policies include and that have all of `neededKeys`. */
export class SpreadCounter extends DomainCounter {
  readonly spread: Spread;
  /** Whether the pod counts for its own constraint. */
  readonly picksSelf: boolean;
  readonly #subject: Subject;
  readonly #neededKeys: readonly string[];
  readonly #alike: Partition;
  /** By cell of `#alike`. */
  readonly #included: (boolean | undefined)[] = [];
  /** How many domains have each sum. Made when `least` is first read. */
  #levels: Map<number, number> | undefined;
  #least = 0;
  #domains = 0;

  constructor(subject: Subject, spread: Spread, neededKeys: readonly string[]) {
    const { pod, fleet } = subject;
    const { selector, constraint } = spread;
    const anyState = { selector, namespaces: [pod.metadata.namespace ?? ""], livingOnly: false };
    const living = { ...anyState, livingOnly: true };
    // An empty selector counts no pod, and a terminating pod does not count. Upstream's what-ifs overlook both.
    super(fleet.table, constraint.topologyKey, (resident, supposed) =>
      Number((supposed || selector.length > 0) && fleet.census.picks(supposed ? anyState : living, resident.pod)),
    );
    this.spread = spread;
    this.picksSelf = fleet.census.picks(anyState, pod);
    this.#subject = subject;
    this.#neededKeys = neededKeys;
    const labelKeys = constraint.nodeAffinityPolicy === "Ignore" ? [] : requiredLabelKeys(pod.spec);
    this.#alike = fleet.table.alike(labelKeys, [constraint.topologyKey, ...neededKeys]);
    if (selector.length > 0) this.include(fleet.census.count([living]));
  }

  /** The count in the emptiest domain; zero while there are fewer domains than `minDomains`. */
  get least(): number {
    this.#levels ??= this.#countLevels();
    return this.#domains < (this.spread.constraint.minDomains ?? 1) ? 0 : this.#least;
  }

  override shift(resident: Resident, delta: number, supposed: boolean): boolean {
    const before = this.at(resident.row);
    if (!super.shift(resident, delta, supposed)) return false;
    if (this.#levels) {
      addTo(this.#levels, before, -1);
      addTo(this.#levels, before + delta, 1);
      // A sum moves by one, so the least is either where it was or where this domain is now.
      if (before + delta < this.#least || !this.#levels.has(this.#least)) this.#least = before + delta;
    }
    return true;
  }

  protected override counts(row: number): boolean {
    if (!this.covers(row)) return false;
    const cell = this.#alike.at(row);
    this.#included[cell] ??= this.#includes(row);
    return this.#included[cell];
  }

  #includes(row: number): boolean {
    const { pod, fleet } = this.#subject;
    const { nodeAffinityPolicy, nodeTaintsPolicy } = this.spread.constraint;
    const node = fleet.table.at(row);
    return (
      this.#neededKeys.every((key) => labelValue(node.metadata.labels, key) !== undefined) &&
      (nodeAffinityPolicy === "Ignore" || acceptsNode(pod.spec, node)) &&
      (nodeTaintsPolicy !== "Honor" || barringTaints(node.spec.taints, pod.spec.tolerations).length === 0)
    );
  }

  #countLevels(): Map<number, number> {
    const domains = new Set<number>();
    let nodes = 0;
    for (const cell of this.#alike.cells()) {
      const row = this.#alike.sampleOf(cell);
      if (!this.counts(row)) continue;
      domains.add(this.topology.at(row));
      nodes += this.#alike.sizes[cell] ?? 0;
    }
    this.#domains = this.topology.isPerNode ? nodes : domains.size;
    const levels = new Map<number, number>();
    addTo(levels, 0, this.#domains - this.sums.size);
    for (const sum of this.sums.values()) addTo(levels, sum, 1);
    this.#least = Math.min(...levels.keys());
    return levels;
  }
}
