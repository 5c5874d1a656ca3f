import { BARRED, type Failure, type Rule, type Subject } from "../rule.ts";
import { demandOf } from "../state/demand.ts";
import { allocationScorer } from "./allocation.ts";

/** A pod's request, beside that resource's amounts on every node. */
interface Request {
  readonly resource: string;
  readonly wanted: number;
  readonly allocatable: Float64Array;
  readonly requested: Float64Array;
}

export const resources: Rule = {
  name: "NodeResourcesFit",
  weight: 1,
  filter(subject) {
    const requests = requestsOf(subject);
    const failures = new Map<number, Failure>();
    return {
      scope: "node",
      failure(row) {
        // Each request is a digit: 0 when it fits, 1 when the room is taken, 2 when the node is too small.
        let digits = 0;
        for (const request of requests) {
          digits = 3 * digits + (!lacks(request, row) ? 0 : exceedsNode(request, row) ? 2 : 1);
        }
        if (digits > 0 && !failures.has(digits)) failures.set(digits, failureOf(requests, row));
        return digits === 0 ? undefined : failures.get(digits);
      },
      reasons: (row) =>
        requests
          .filter((request) => lacks(request, row))
          .map((request) => {
            const { resource, wanted, allocatable } = request;
            const free = Math.max(0, freeOf(request, row));
            return { rule: "resource", resource, wanted, free, allocatable: allocatable[row] ?? 0 };
          }),
      sweep(scores) {
        for (const request of requests) barLacking(request, scores);
      },
    };
  },
  scorer: allocationScorer,
};

function requestsOf({ pod, fleet: { table }, args }: Subject): Request[] {
  const isIgnored = (resource: string): boolean =>
    resource.includes("/") &&
    (args.ignoredResources.includes(resource) || args.ignoredResourceGroups.includes(resource.split("/")[0] ?? ""));
  return demandOf(pod)
    .filter(({ resource, amount }) => amount > 0 && !isIgnored(resource))
    .map(({ resource, amount }) => {
      const { allocatable, requested } = table.column(resource);
      return { resource, wanted: amount, allocatable, requested };
    });
}

function freeOf({ allocatable, requested }: Request, row: number): number {
  return (allocatable[row] ?? 0) - (requested[row] ?? 0);
}

function lacks(request: Request, row: number): boolean {
  return request.wanted > freeOf(request, row);
}

function exceedsNode({ resource, wanted, allocatable }: Request, row: number): boolean {
  return wanted > (allocatable[row] ?? 0) && resource !== "pods";
}

function barLacking({ wanted, allocatable, requested }: Request, scores: Float64Array): void {
  for (let row = 0; row < scores.length; row++) {
    if (wanted > (allocatable[row] ?? 0) - (requested[row] ?? 0)) scores[row] = BARRED;
  }
}

function failureOf(requests: readonly Request[], row: number): Failure {
  const lacking = requests.filter((request) => lacks(request, row));
  return {
    texts: lacking.map(({ resource }) => (resource === "pods" ? "Too many pods" : `Insufficient ${resource}`)),
    evictable: !lacking.some((request) => exceedsNode(request, row)),
    isShortage: true,
    mayBeCuredBy: (_, before, after) => after !== undefined && before?.status.allocatable !== after.status.allocatable,
  };
}
