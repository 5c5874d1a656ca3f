import { expect, test } from "vitest";
import { readSchedulerConfig } from "./config.ts";

const read = (more) =>
  readSchedulerConfig({ apiVersion: "kubescheduler.config.k8s.io/v1", kind: "KubeSchedulerConfiguration", ...more });
const args = (name, args) => ({ profiles: [{ pluginConfig: [{ name, args }] }] });
const filtersOf = (plugins) => read({ profiles: [{ plugins }] }).profiles[0].filters.map(({ name }) => name);

test("settings of kube-scheduler's process are accepted, and leave the default profile", () => {
  const { profiles } = read({ leaderElection: { leaderElect: false }, percentageOfNodesToScore: 50 });
  expect(profiles).toMatchObject([{ schedulerName: "default-scheduler", preempts: true }]);
});

test("a filter that is named again goes first, and * starts from none", () => {
  expect(filtersOf({ filter: { enabled: [{ name: "NodePorts" }] } }).slice(0, 2)).toEqual([
    "NodePorts",
    "NodeUnschedulable",
  ]);
  expect(filtersOf({ multiPoint: { disabled: [{ name: "*" }], enabled: [{ name: "NodePorts" }] } })).toEqual([
    "NodePorts",
  ]);
});

test.each([
  [{ kind: "Pod" }, "kind: must be KubeSchedulerConfiguration"],
  [{ profile: [] }, "profile: unknown field"],
  [
    { extenders: [{ urlPrefix: "http://localhost/gpu" }] },
    "extenders[0]: Berth calls no extenders, so it cannot follow http://localhost/gpu",
  ],
  [
    { profiles: [{ plugins: { score: { enabled: [{ name: "Coscheduling" }] } } }] },
    'enabled[0].name: Berth has no plugin named "Coscheduling"',
  ],
  [
    { profiles: [{ schedulerName: "a" }, { schedulerName: "a" }] },
    "profiles[1].schedulerName: an earlier profile has this name",
  ],
  [args("NodeResourcesFit", { scoringStrategy: { type: "Most" } }), "scoringStrategy.type: must be LeastAllocated or"],
  [
    args("NodeResourcesFit", { scoringStrategy: { type: "RequestedToCapacityRatio" } }),
    "shape: needs at least one point",
  ],
  [
    args("InterPodAffinity", { hardPodAffinityWeight: "1" }),
    "hardPodAffinityWeight: must be a whole number from 0 to 100",
  ],
  [
    args("PodTopologySpread", { defaultConstraints: [{ maxSkew: 1 }] }),
    "defaultConstraints[0]: needs defaultingType: List",
  ],
  [
    args("NodeAffinity", { addedAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} } }),
    "nodeSelectorTerms: Required value",
  ],
])("%j is refused", (config, message) => {
  expect(() => read(config)).toThrow(message);
});
