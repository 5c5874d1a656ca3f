import { mapValues } from "../../base/collections.ts";
import type { Rule } from "../rule.ts";
import { RULES } from "../rules/all.ts";
import { Field } from "./fields.ts";
import { LARGEST_INT32, type PluginArgs, readPluginArgs } from "./plugin-args.ts";

/** One way to schedule, for the pods that ask for it by name. */
export interface Profile {
  readonly schedulerName: string;
  readonly filters: readonly Rule[];
  readonly scorers: readonly { readonly rule: Rule; readonly weight: number }[];
  readonly preempts: boolean;
  /** Whether DynamicResources follows a failed attempt, which only shows in the message. */
  readonly deallocates: boolean;
  readonly args: PluginArgs;
}

interface Plugin {
  readonly name: string;
  readonly weight: number;
}

interface PluginSet {
  readonly enabled: readonly Plugin[];
  readonly disabled: readonly string[];
}

/** Default plugins that are no placement rule. */
const OTHER_PLUGINS = [
  "SchedulingGates",
  "PrioritySort",
  "NodeName",
  "DynamicResources",
  "DefaultPreemption",
  "DefaultBinder",
];

const DEFAULT_PLUGINS: readonly Plugin[] = [
  ...RULES.map(({ name, weight = 1 }) => ({ name, weight })),
  ...OTHER_PLUGINS.map((name) => ({ name, weight: 1 })),
];

const EXTENSION_POINTS = [
  "multiPoint",
  "preEnqueue",
  "queueSort",
  "preFilter",
  "filter",
  "postFilter",
  "preScore",
  "score",
  "reserve",
  "permit",
  "preBind",
  "bind",
  "postBind",
] as const;

export function readProfile(field: Field, defaultName: string | undefined): Profile {
  const { schedulerName, plugins, pluginConfig } = field.fields(
    "schedulerName",
    "plugins",
    "pluginConfig",
    "percentageOfNodesToScore",
  );
  const sets = mapValues(plugins.fields(...EXTENSION_POINTS), readPluginSet);
  const everywhere = withDefaults(sets.multiPoint ?? NO_CHANGE);
  const at = (point: string): Plugin[] => pluginsAt(sets[point] ?? NO_CHANGE, everywhere);
  const rulesAt = (point: string, part: "filter" | "scorer") =>
    at(point).flatMap(({ name, weight }) =>
      RULES.filter((rule) => rule.name === name && rule[part]).map((rule) => ({ rule, weight })),
    );
  const followsFailure = (plugin: string): boolean => at("postFilter").some(({ name }) => name === plugin);
  const args = readArgsByPlugin(pluginConfig);
  return {
    schedulerName: schedulerName.text(defaultName),
    filters: rulesAt("filter", "filter").map(({ rule }) => rule),
    scorers: rulesAt("score", "scorer"),
    preempts: followsFailure("DefaultPreemption"),
    deallocates: followsFailure("DynamicResources"),
    args: readPluginArgs((plugin) => args.get(plugin) ?? new Field(undefined)),
  };
}

const NO_CHANGE: PluginSet = { enabled: [], disabled: [] };

function readPluginName(field: Field): string {
  const name = field.text();
  if (!DEFAULT_PLUGINS.some((plugin) => plugin.name === name)) field.refuse(`Berth has no plugin named "${name}"`);
  return name;
}

function readPluginSet(field: Field): PluginSet {
  const { enabled, disabled } = field.fields("enabled", "disabled");
  const plugins = enabled.items().map((item) => {
    const { name, weight } = item.fields("name", "weight");
    return { name: readPluginName(name), weight: weight.integer(0, LARGEST_INT32, 1) || 1 };
  });
  const twice = plugins.find(({ name }, at) => plugins.findIndex((other) => other.name === name) !== at);
  if (twice) enabled.refuse(`names ${twice.name} twice`);
  return { enabled: plugins, disabled: disabled.items().map((item) => item.fields("name", "weight").name.text()) };
}

function readArgsByPlugin(field: Field): Map<string, Field> {
  const found = new Map<string, Field>();
  for (const item of field.items()) {
    const { name, args } = item.fields("name", "args");
    const plugin = readPluginName(name);
    if (found.has(plugin)) name.refuse(`${plugin} has arguments already`);
    found.set(plugin, args);
  }
  return found;
}

const named = (plugins: readonly Plugin[], name: string): Plugin | undefined =>
  plugins.find((each) => each.name === name);

function surviving(plugins: readonly Plugin[], { disabled }: PluginSet): Plugin[] {
  return plugins.filter(({ name }) => !disabled.includes(name) && !disabled.includes("*"));
}

/** Under `multiPoint`, a default plugin that is named again keeps its place; any other goes last. */
function withDefaults(set: PluginSet): Plugin[] {
  const kept = surviving(DEFAULT_PLUGINS, set).map((plugin) => named(set.enabled, plugin.name) ?? plugin);
  return [...kept, ...set.enabled.filter(({ name }) => !named(kept, name))];
}

/** At one extension point, a plugin of `multiPoint` that is named again goes first; any other goes last. */
function pluginsAt(set: PluginSet, everywhere: readonly Plugin[]): Plugin[] {
  const inherited = surviving(everywhere, set);
  return [
    ...set.enabled.filter(({ name }) => named(inherited, name)),
    ...inherited.filter(({ name }) => !named(set.enabled, name)),
    ...set.enabled.filter(({ name }) => !named(inherited, name)),
  ];
}
