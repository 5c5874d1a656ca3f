// Counters for pod affinity, in both directions: the residents that a pod's terms pick, and those whose terms pick it.
import { distinct, sumOf } from "../../base/collections.ts";
import type { Subject } from "../rule.ts";
import { DomainCounter } from "../state/domain-counter.ts";
import { type Term, termsOf } from "../state/pod-query.ts";
import type { Resident } from "../state/resident.ts";

/** Counts, by the topology key of `term`, the residents that all of `picking` pick. */
export function ownTermCounter({ fleet }: Subject, term: Term, picking: readonly Term[], weight = 1): DomainCounter {
  const queries = picking.map(({ query }) => query);
  const weigh = ({ pod }: Resident): number => (queries.every((query) => fleet.census.picks(query, pod)) ? weight : 0);
  return new DomainCounter(fleet.table, term.source.topologyKey, weigh).include(fleet.census.count(queries), weight);
}

export interface HeldTermCounters {
  /** One for each topology key. */
  readonly counters: readonly DomainCounter[];
  /** A resident's terms that a counter counts. */
  termsOf(resident: Resident, topologyKey: string): Term[];
  outdatedBy(resident: Resident): boolean;
}

/** Sums the weights of the residents' terms that pick the pod. */
export function heldTermCounters({ pod, fleet }: Subject, weightOf: (term: Term) => number): HeldTermCounters {
  const counts = (term: Term): boolean => weightOf(term) !== 0 && fleet.census.picks(term.query, pod);
  const held = fleet.census.termsPicking(pod).filter(({ term }) => weightOf(term) !== 0);
  // The pod's replicas and the nominees are expected, so their keys get counters from the start.
  const expected = [...termsOf(pod), ...fleet.nominees.all().flatMap(({ terms }) => terms)].filter(counts);
  const keys = distinct([...held.map(({ term }) => term), ...expected].map(({ source }) => source.topologyKey));
  const counted = ({ terms }: Resident, key: string): Term[] =>
    terms.filter((term) => term.source.topologyKey === key && counts(term));
  return {
    counters: keys.map((key) => {
      const counter = new DomainCounter(fleet.table, key, (resident) => sumOf(counted(resident, key), weightOf));
      for (const { term, perRow } of held) if (term.source.topologyKey === key) counter.include(perRow, weightOf(term));
      return counter;
    }),
    termsOf: counted,
    outdatedBy: ({ terms }) => terms.some((term) => !keys.includes(term.source.topologyKey) && counts(term)),
  };
}
