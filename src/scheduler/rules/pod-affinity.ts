import { labelValue } from "../../api/selector.ts";
import { entryOf, sumOf } from "../../base/collections.ts";
import type { Reason } from "../reasons.ts";
import { type Failure, type Filter, MAX_SCORE, type RelativeScorer, type Rule, type Subject } from "../rule.ts";
import type { DomainCounter } from "../state/domain-counter.ts";
import { type Term, termsOf } from "../state/pod-query.ts";
import type { Resident } from "../state/resident.ts";
import { heldTermCounters, ownTermCounter } from "./term-counters.ts";

const REPELLED: Failure = {
  texts: ["node(s) didn't satisfy existing pods anti-affinity rules"],
  evictable: true,
};

export const podAffinity: Rule = { name: "InterPodAffinity", weight: 2, filter, scorer };

function filter(subject: Subject): Filter {
  const { pod, fleet } = subject;
  const ownTerms = (kind: Term["kind"]): Term[] => termsOf(pod).filter((term) => term.kind === kind);
  const [required, refused] = [ownTerms("requires"), ownTerms("refuses")];
  // A companion must match all of the pod's required terms at once.
  const companions = required.map((term) => ownTermCounter(subject, term, required));
  const rivals = refused.map((term) => ownTermCounter(subject, term, [term]));
  const repelling = heldTermCounters(subject, ({ kind }) => Number(kind === "refuses"));
  const isOwnCompanion = required.every(({ query }) => fleet.census.picks(query, pod));

  // The first of a group that wants to be together has nobody to join, and may go anywhere.
  const mayBeFirst = (): boolean => isOwnCompanion && companions.every(isEmpty);
  const lacks = (counter: DomainCounter, row: number): boolean =>
    !counter.covers(row) || (counter.at(row) <= 0 && !mayBeFirst());
  const failureOf = (text: string, evictable: boolean, terms: readonly Term[]): Failure => {
    return { texts: [text], evictable, selectors: terms.map(({ query }) => query.selector) };
  };
  const alone = failureOf("node(s) didn't match pod affinity rules", false, required);
  const crowded = failureOf("node(s) didn't match pod anti-affinity rules", true, refused);
  const blockers = new Map<DomainCounter, Map<number, Resident>>();
  let blockersAsOf = fleet.log.end;

  function blockerOf(counter: DomainCounter, row: number): Resident | undefined {
    if (counter.at(row) <= 0) return undefined;
    if (blockersAsOf !== fleet.log.end) blockers.clear();
    blockersAsOf = fleet.log.end;
    return entryOf(blockers, counter, () => blockersByDomain(subject, counter)).get(counter.topology.at(row));
  }

  function reasons(row: number): Reason[] {
    const found: Reason[] = [];
    const domainOf = (key: string): string | undefined => labelValue(fleet.table.at(row).metadata.labels, key);
    required.forEach(({ source: term }, at) => {
      const counter = companions[at];
      if (counter && lacks(counter, row))
        found.push({ rule: "pod-affinity", at, term, domain: domainOf(term.topologyKey) });
    });
    refused.forEach(({ source: term }, at) => {
      const blocker = rivals[at] && blockerOf(rivals[at], row)?.pod.metadata;
      if (blocker)
        found.push({ rule: "pod-anti-affinity", at, term, domain: domainOf(term.topologyKey) ?? "", blocker });
    });
    for (const counter of repelling.counters) {
      const blocker = blockerOf(counter, row);
      const term = blocker && repelling.termsOf(blocker, counter.topologyKey)[0]?.source;
      const domain = domainOf(counter.topologyKey) ?? "";
      if (term) found.push({ rule: "existing-anti-affinity", term, domain, blocker: blocker.pod.metadata });
    }
    return found;
  }

  return {
    scope: "counters",
    counters: [...companions, ...rivals, ...repelling.counters],
    outdatedBy: repelling.outdatedBy,
    isIdle: () => required.length + refused.length === 0 && repelling.counters.every(isEmpty),
    failure(row) {
      for (const counter of companions) if (lacks(counter, row)) return alone;
      for (const counter of rivals) if (counter.at(row) > 0) return crowded;
      for (const counter of repelling.counters) if (counter.at(row) > 0) return REPELLED;
      return undefined;
    },
    reasons,
  };
}

const isEmpty = ({ sums }: DomainCounter): boolean => sums.size === 0;

/** One pod that a counter counts, for each domain. In a domain that has none, a nominee stands in. */
function blockersByDomain({ fleet }: Subject, counter: DomainCounter): Map<number, Resident> {
  const blockers = new Map<number, Resident>();
  const weighs = (resident: Resident): boolean => counter.weigh(resident, false) > 0;
  for (const row of fleet.table.rows()) {
    const domain = counter.topology.at(row);
    if (blockers.has(domain)) continue;
    const resident = counter.at(row) > 0 ? fleet.residentsOf(row).find(weighs) : undefined;
    if (resident) blockers.set(domain, resident);
  }
  for (const nominee of fleet.nominees.all()) {
    const domain = counter.topology.at(nominee.row);
    if (!blockers.has(domain) && weighs(nominee)) blockers.set(domain, nominee);
  }
  return blockers;
}

/** Preferences count in both directions, and so does a resident's required affinity for this pod. */
function scorer(subject: Subject): RelativeScorer | undefined {
  const { hardPodAffinityWeight, ignorePreferredTermsOfExistingPods } = subject.args;
  const preferred = termsOf(subject.pod).filter(({ kind }) => kind === "prefers");
  if (ignorePreferredTermsOfExistingPods && preferred.length === 0) return undefined;
  const held = heldTermCounters(subject, ({ kind, weight }) => (kind === "requires" ? hardPodAffinityWeight : weight));
  const counters = [...preferred.map((term) => ownTermCounter(subject, term, [term], term.weight)), ...held.counters];
  return {
    scope: "relative",
    counters,
    outdatedBy: held.outdatedBy,
    scores(groups) {
      if (counters.length === 0) return [];
      const sums = groups.map(({ sample }) => sumOf(counters, (counter) => counter.at(sample)));
      const lowest = sums.reduce((a, b) => Math.min(a, b));
      const range = sums.reduce((a, b) => Math.max(a, b)) - lowest;
      return sums.map((sum) => (range === 0 ? 0 : Math.floor(MAX_SCORE * ((sum - lowest) / range))));
    },
  };
}
