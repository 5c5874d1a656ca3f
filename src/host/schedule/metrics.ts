import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";

/** Those that mean what kube-scheduler's do have its names. */
export class Metrics {
  readonly registry = new Registry();
  /** Gives the number of pods in each queue, at the time of a scrape. */
  countPending: () => Readonly<Record<string, number>> = () => ({});

  readonly attempts = new Counter({
    name: "scheduler_schedule_attempts_total",
    help: "Attempts to place a pod, by result: scheduled, unschedulable or error.",
    labelNames: ["result", "profile"],
    registers: [this.registry],
  });

  readonly bindingSeconds = new Histogram({
    name: "berth_binding_duration_seconds",
    help: "Time from the choice of a node to the end of the binding.",
    labelNames: ["result", "profile"],
    buckets: exponentialBuckets(0.001, 2, 15),
    registers: [this.registry],
  });

  readonly victims = new Histogram({
    name: "scheduler_preemption_victims",
    help: "Victims of each preemption.",
    buckets: exponentialBuckets(1, 2, 7),
    registers: [this.registry],
  });

  readonly leading = new Gauge({
    name: "leader_election_master_status",
    help: "1 while this process holds the named Lease, otherwise 0.",
    labelNames: ["name"],
    registers: [this.registry],
  });

  readonly failedRequests = new Counter({
    name: "berth_failed_requests_total",
    help: "Requests for placing pods that failed, by status code; 0 stands for no answer.",
    labelNames: ["method", "code"],
    registers: [this.registry],
  });

  readonly droppedEvents = new Counter({
    name: "berth_dropped_events_total",
    help: "Events that were not written.",
    registers: [this.registry],
  });

  readonly shadowVerdicts = new Counter({
    name: "berth_shadow_placements_total",
    help: "Placements by another scheduler that were judged, by verdict: feasible or infeasible.",
    labelNames: ["verdict"],
    registers: [this.registry],
  });

  readonly pending: Gauge<"queue"> = new Gauge({
    name: "scheduler_pending_pods",
    help: "Pods that wait for their turn (active) or for a change in the cluster (unschedulable).",
    labelNames: ["queue"],
    registers: [this.registry],
    collect: () => {
      this.pending.reset();
      for (const [queue, count] of Object.entries(this.countPending())) this.pending.set({ queue }, count);
    },
  });
}
