import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";

/** Those that mean what kube-scheduler's do have its names. */
export class Metrics {
  readonly registry = new Registry();
  /** Gives the number of pods in each queue, at the time of a scrape. */
  countPending: () => Readonly<Record<string, number>> = () => ({});

  readonly attempts = new Counter(
    this.#named(
      "scheduler_schedule_attempts_total",
      "Attempts to place a pod: scheduled, unschedulable or error.",
      "result",
      "profile",
    ),
  );

  readonly bindingSeconds = new Histogram({
    ...this.#named(
      "berth_binding_duration_seconds",
      "Time from the choice of a node to the end of the binding.",
      "result",
      "profile",
    ),
    buckets: exponentialBuckets(0.001, 2, 15),
  });

  readonly victims = new Histogram({
    ...this.#named("scheduler_preemption_victims", "Victims of each preemption."),
    buckets: exponentialBuckets(1, 2, 7),
  });

  readonly leading = new Gauge(
    this.#named("leader_election_master_status", "1 while it holds the named Lease.", "name"),
  );

  readonly failedRequests = new Counter(
    this.#named(
      "berth_failed_requests_total",
      "Requests for placing pods that failed; code 0 is no answer.",
      "method",
      "code",
    ),
  );

  readonly droppedEvents = new Counter(this.#named("berth_dropped_events_total", "Events that were not written."));

  readonly shadowVerdicts = new Counter(
    this.#named("berth_shadow_placements_total", "Placements judged: feasible or infeasible.", "verdict"),
  );

  readonly pending: Gauge = new Gauge({
    ...this.#named(
      "scheduler_pending_pods",
      "Pods that wait for their turn (active) or for a change (unschedulable).",
      "queue",
    ),
    collect: () => {
      this.pending.reset();
      for (const [queue, count] of Object.entries(this.countPending())) this.pending.set({ queue }, count);
    },
  });

  #named<Label extends string>(name: string, help: string, ...labelNames: Label[]) {
    return { name, help, labelNames, registers: [this.registry] };
  }
}
