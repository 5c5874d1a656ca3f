import type { Clock } from "./clock.ts";
import { type SavedTimers, Timers } from "./timers.ts";

export interface Worker {
  readonly name: string;
  /** Does the work for a key, and returns the time at which to do it again, if any. That replaces an earlier time. */
  run(key: string): number | undefined;
  /** Within a turn, keys of lower rank run first; equal ranks run in order of arrival. */
  readonly rank?: ((key: string) => number) | undefined;
}

interface Lane {
  readonly worker: Worker;
  waiting: Set<string>;
  readonly timers: Timers;
}

export type SavedQueue = ReadonlyMap<string, { readonly waiting: readonly string[]; readonly timers: SavedTimers }>;

/**
 * All the cluster's pending work. Workers take turns, and a turn covers the keys that waited when it began. So work
 * batches up (a ReplicaSet is looked at once after all its pods start), and no worker can starve another.
 * A key waits once however often it is added, which bounds the queue by the number of objects.
 */
export class TaskQueue {
  readonly #clock: Clock;
  readonly #lanes: Lane[] = [];
  #laneAt = -1;
  /** What is left of the current turn, last key first. */
  #turn: string[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Adds a worker, and returns the function that gives it a key. */
  register(worker: Worker): (key: string) => void {
    const lane: Lane = { worker, waiting: new Set(), timers: new Timers() };
    this.#lanes.push(lane);
    return (key) => void lane.waiting.add(key);
  }

  /** The time at which there is work: now, that of the earliest timer, or infinity. */
  nextWork(): number {
    let next = Number.POSITIVE_INFINITY;
    for (const { waiting, timers } of this.#lanes) next = Math.min(next, waiting.size > 0 ? 0 : timers.next());
    return Math.max(next, this.#clock.now);
  }

  /** Runs what is due, up to `maxSteps` keys, and returns how many it ran. */
  run(maxSteps: number): number {
    let steps = 0;
    while (steps < maxSteps) {
      const key = this.#turn.pop();
      const lane = this.#lanes[this.#laneAt];
      if (key !== undefined && lane) {
        lane.waiting.delete(key);
        lane.timers.set(key, lane.worker.run(key));
        steps++;
      } else if (!this.#beginTurn()) break;
    }
    return steps;
  }

  /** The keys that wait now, by worker: what a cluster that never settles is busy with. */
  waiting(): Map<string, string[]> {
    const busy = this.#lanes.filter(({ waiting }) => waiting.size > 0);
    return new Map(busy.map(({ worker, waiting }) => [worker.name, [...waiting]]));
  }

  save(): SavedQueue {
    return new Map(
      this.#lanes.map(({ worker, waiting, timers }) => [worker.name, { waiting: [...waiting], timers: timers.save() }]),
    );
  }

  /** Takes over saved work, also that of another queue. A worker that the other did not have keeps its own. */
  restore(saved: SavedQueue): void {
    this.#laneAt = -1;
    this.#turn = [];
    for (const lane of this.#lanes) {
      const work = saved.get(lane.worker.name);
      if (!work) continue;
      lane.waiting = new Set(work.waiting);
      lane.timers.restore(work.timers);
    }
  }

  #beginTurn(): boolean {
    for (let tries = this.#lanes.length; tries > 0; tries--) {
      this.#laneAt = (this.#laneAt + 1) % this.#lanes.length;
      const lane = this.#lanes[this.#laneAt];
      lane?.timers.fire(this.#clock.now, lane.waiting);
      if (!lane?.waiting.size) continue;
      this.#turn = inRankOrder([...lane.waiting], lane.worker.rank).reverse();
      return true;
    }
    this.#laneAt = -1;
    return false;
  }
}

function inRankOrder(keys: string[], rank: Worker["rank"]): string[] {
  if (!rank || keys.length < 2) return keys;
  return keys
    .map((key) => ({ key, rank: rank(key) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ key }) => key);
}
