import { conditionOf, withoutCondition } from "../../../api/conditions.ts";
import type { Deployment, DeploymentCondition } from "../../../api/generated/types.ts";

/** The largest 32-bit number stands for no deadline. */
export function hasDeadline({ spec: { progressDeadlineSeconds } }: Deployment): boolean {
  return progressDeadlineSeconds !== undefined && progressDeadlineSeconds < 2 ** 31 - 1;
}

/** A Deployment's conditions. Unlike those of other kinds, one that changes moves to the end of the list. */
export class Conditions {
  all: readonly DeploymentCondition[] | undefined;
  readonly #now: string;

  constructor(all: readonly DeploymentCondition[] | undefined, now: string) {
    this.all = all;
    this.#now = now;
  }

  get progress(): DeploymentCondition | undefined {
    return conditionOf(this.all, "Progressing");
  }

  /** A new message alone is no change. */
  set(condition: DeploymentCondition): void {
    const old = conditionOf(this.all, condition.type);
    if (old?.status !== condition.status || old.reason !== condition.reason) this.renew(condition);
  }

  renew({ type, status, reason, message }: DeploymentCondition): void {
    const old = conditionOf(this.all, type);
    const lastTransitionTime = old?.status === status ? old.lastTransitionTime : this.#now;
    const others = withoutCondition(this.all, type) ?? [];
    this.all = [...others, { type, status, lastUpdateTime: this.#now, lastTransitionTime, reason, message }];
  }

  remove(type: string): void {
    this.all = withoutCondition(this.all, type);
  }
}
