import { describeFieldError } from "../../api/field-error.ts";
import type { NodeAffinity, TopologySpreadConstraint } from "../../api/generated/types.ts";
import { LABELS } from "../../api/well-known.ts";
import { validator } from "../../kinds/field.ts";
import { checkNodeSelector, checkNodeSelectorTerm } from "../../kinds/selectors.ts";
import type { Field } from "./fields.ts";

export interface WeightedResource {
  readonly name: string;
  readonly weight: number;
}

export interface ShapePoint {
  readonly utilization: number;
  readonly score: number;
}

const STRATEGIES = ["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"] as const;

/** The arguments of all of a profile's plugins. */
export interface PluginArgs {
  readonly strategy: (typeof STRATEGIES)[number];
  readonly scoredResources: readonly WeightedResource[];
  readonly shape: readonly ShapePoint[];
  readonly ignoredResources: readonly string[];
  readonly ignoredResourceGroups: readonly string[];
  readonly balancedResources: readonly WeightedResource[];
  readonly addedAffinity: NodeAffinity | undefined;
  /** Whether `defaultConstraints` are the built-in ones. */
  readonly systemSpread: boolean;
  readonly defaultConstraints: readonly TopologySpreadConstraint[];
  readonly hardPodAffinityWeight: number;
  readonly ignorePreferredTermsOfExistingPods: boolean;
  readonly minCandidateNodesPercentage: number;
  readonly minCandidateNodesAbsolute: number;
}

const CPU_AND_MEMORY = [
  { name: "cpu", weight: 1 },
  { name: "memory", weight: 1 },
];

const SYSTEM_CONSTRAINTS: readonly TopologySpreadConstraint[] = [
  { topologyKey: LABELS.hostname, maxSkew: 3, whenUnsatisfiable: "ScheduleAnyway" },
  { topologyKey: LABELS.zone, maxSkew: 5, whenUnsatisfiable: "ScheduleAnyway" },
];

export const LARGEST_INT32 = 2 ** 31 - 1;

/** `argsOf` gives a plugin's `args`, which may be unset. */
export function readPluginArgs(argsOf: (plugin: string) => Field): PluginArgs {
  const read = <Name extends string>(plugin: string, ...names: Name[]): Record<Name, Field> =>
    argsOf(plugin).fields<Name | "apiVersion" | "kind">(...names, "apiVersion", "kind");
  const fit = read("NodeResourcesFit", "scoringStrategy", "ignoredResources", "ignoredResourceGroups");
  const affinity = read("InterPodAffinity", "hardPodAffinityWeight", "ignorePreferredTermsOfExistingPods");
  const preemption = read("DefaultPreemption", "minCandidateNodesPercentage", "minCandidateNodesAbsolute");
  const { shape } = read("VolumeBinding", "bindTimeoutSeconds", "shape");
  if (shape.isSet) shape.refuse("Berth does not score nodes by their storage capacity");
  return {
    ...readScoringStrategy(fit.scoringStrategy),
    ignoredResources: fit.ignoredResources.items().map((item) => item.text()),
    ignoredResourceGroups: fit.ignoredResourceGroups.items().map((item) => item.text()),
    balancedResources: readResources(read("NodeResourcesBalancedAllocation", "resources").resources, 1),
    addedAffinity: readAddedAffinity(read("NodeAffinity", "addedAffinity").addedAffinity),
    ...readDefaultSpread(read("PodTopologySpread", "defaultingType", "defaultConstraints")),
    hardPodAffinityWeight: affinity.hardPodAffinityWeight.integer(0, 100, 1),
    ignorePreferredTermsOfExistingPods: affinity.ignorePreferredTermsOfExistingPods.flag(),
    minCandidateNodesPercentage: preemption.minCandidateNodesPercentage.integer(0, 100, 10),
    minCandidateNodesAbsolute: preemption.minCandidateNodesAbsolute.integer(0, LARGEST_INT32, 100),
  };
}

function readScoringStrategy(field: Field): Pick<PluginArgs, "strategy" | "scoredResources" | "shape"> {
  const { type, resources, requestedToCapacityRatio } = field.fields("type", "resources", "requestedToCapacityRatio");
  const strategy = type.oneOf(STRATEGIES, field.isSet ? undefined : "LeastAllocated");
  const points = requestedToCapacityRatio.fields("shape").shape;
  let floor = 0;
  const shape = points.items().map((item) => {
    const { utilization, score } = item.fields("utilization", "score");
    const point = { utilization: utilization.integer(floor, 100, 0), score: score.integer(0, 10, 0) };
    floor = point.utilization + 1;
    return point;
  });
  if (strategy === "RequestedToCapacityRatio" && shape.length === 0) points.refuse("needs at least one point");
  return { strategy, shape, scoredResources: readResources(resources, 100) };
}

function readResources(field: Field, heaviest: number): readonly WeightedResource[] {
  const resources = field.items().map((item) => {
    const { name, weight } = item.fields("name", "weight");
    return { name: name.text(), weight: weight.integer(0, heaviest, 1) || 1 };
  });
  return resources.length > 0 ? resources : CPU_AND_MEMORY;
}

function readAddedAffinity(field: Field): NodeAffinity | undefined {
  if (!field.isSet) return undefined;
  const affinity = field.decoded<NodeAffinity>("io.k8s.api.core.v1.NodeAffinity");
  const [error] = validator<NodeAffinity>((checked) => {
    checked.at("requiredDuringSchedulingIgnoredDuringExecution").ifSet(checkNodeSelector);
    checked
      .at("preferredDuringSchedulingIgnoredDuringExecution")
      .each((term) => checkNodeSelectorTerm(term.at("preference"), true));
  })(affinity, undefined);
  return error ? field.refuse(describeFieldError(error), [error.field]) : affinity;
}

function readDefaultSpread(
  args: Record<"defaultingType" | "defaultConstraints", Field>,
): Pick<PluginArgs, "systemSpread" | "defaultConstraints"> {
  const systemSpread = args.defaultingType.oneOf(["System", "List"], "System") === "System";
  const listed = args.defaultConstraints.items().map((item) => {
    const constraint = item.decoded<TopologySpreadConstraint>("io.k8s.api.core.v1.TopologySpreadConstraint");
    if (systemSpread) item.refuse("needs defaultingType: List");
    if (constraint.labelSelector) item.refuse("must be left out: each pod's selector is deduced", ["labelSelector"]);
    if (!(constraint.maxSkew > 0)) item.refuse("must be greater than zero", ["maxSkew"]);
    if (!constraint.topologyKey) item.refuse("must be a label key", ["topologyKey"]);
    if (!["DoNotSchedule", "ScheduleAnyway"].includes(constraint.whenUnsatisfiable)) {
      item.refuse("must be DoNotSchedule or ScheduleAnyway", ["whenUnsatisfiable"]);
    }
    return constraint;
  });
  return { systemSpread, defaultConstraints: systemSpread ? SYSTEM_CONSTRAINTS : listed };
}
