import { setMaxListeners } from "node:events";
import { Nodes, Pods } from "../../api/generated/resources.ts";
import { Store } from "../../store/store.ts";
import { Informer } from "./informer.ts";
import { Mirror } from "./mirror.ts";
import type { Setting } from "./setting.ts";
import { watchedResources } from "./slim.ts";

/** A mirror of the cluster, and the informers that keep it up. */
export class Follower {
  readonly mirror = new Mirror(new Store());
  readonly #informers: Informer[];

  constructor({ client, log, timeout }: Setting, signal: AbortSignal, onCurrent: () => void = () => {}) {
    const { mirror } = this;
    let announced = false;
    const tell = (): void => {
      if (!this.isCurrent) return;
      if (!announced)
        log("info", "in step with the cluster", { nodes: mirror.store.count(Nodes), pods: mirror.store.count(Pods) });
      announced = true;
      onCurrent();
    };
    setMaxListeners(0, signal);
    const options = { client, mirror, log, signal, watchSeconds: timeout, onCurrent: tell };
    this.#informers = watchedResources().map((watched) => new Informer(watched, options));
  }

  get isCurrent(): boolean {
    return this.#informers.every(({ isCurrent }) => isCurrent);
  }

  /** Runs until the signal aborts. */
  async run(): Promise<void> {
    await Promise.all(this.#informers.map((informer) => informer.run()));
  }
}
