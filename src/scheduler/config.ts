import type { Pod } from "../api/generated/types.ts";
import { DEFAULT_SCHEDULER } from "../api/well-known.ts";
import { Field } from "./config/fields.ts";
import { type Profile, readProfile } from "./config/profile.ts";

/** A KubeSchedulerConfiguration, read and checked. */
export interface SchedulerConfig {
  readonly profiles: readonly [Profile, ...Profile[]];
}

/** These say how kube-scheduler's process runs, not where pods go. Berth judges every node, whatever the percentage. */
const IGNORED = [
  "leaderElection",
  "clientConnection",
  "parallelism",
  "percentageOfNodesToScore",
  "podInitialBackoffSeconds",
  "podMaxBackoffSeconds",
  "enableProfiling",
  "enableContentionProfiling",
  "delayCacheUntilActive",
] as const;

/** Throws a UserError that names the field at fault. */
export function readSchedulerConfig(json: unknown): SchedulerConfig {
  const { apiVersion, kind, profiles, extenders } = new Field(json).fields(
    "apiVersion",
    "kind",
    "profiles",
    "extenders",
    ...IGNORED,
  );
  kind.oneOf(["KubeSchedulerConfiguration"]);
  apiVersion.oneOf(["kubescheduler.config.k8s.io/v1"]);
  const [extender] = extenders.items();
  extender?.refuse(`Berth calls no extenders, so it cannot follow ${extender.at("urlPrefix").text()}`);
  const items = profiles.items();
  const names = new Set<string>();
  const [first, ...others] = items.map((item) => {
    const profile = readProfile(item, items.length === 1 ? DEFAULT_SCHEDULER : undefined);
    if (names.has(profile.schedulerName)) item.refuse("an earlier profile has this name", ["schedulerName"]);
    names.add(profile.schedulerName);
    return profile;
  });
  return first ? { profiles: [first, ...others] } : defaultConfig();
}

let byDefault: SchedulerConfig | undefined;

export function defaultConfig(): SchedulerConfig {
  byDefault ??= { profiles: [readProfile(new Field({}), DEFAULT_SCHEDULER)] };
  return byDefault;
}

/** Nothing for a pod that asks for another scheduler. */
export function profileOf({ spec }: Pod, config = defaultConfig()): Profile | undefined {
  const wanted = spec.schedulerName || DEFAULT_SCHEDULER;
  return config.profiles.find(({ schedulerName }) => schedulerName === wanted);
}
