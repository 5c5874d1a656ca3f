// What each step of a what-if does to a fork.
import { Jobs, Nodes, Pods } from "../../api/generated/resources.ts";
import type { Node, Taint } from "../../api/generated/types.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { readObject } from "../../apiserver/read-object.ts";
import { isJsonObject, valueAt } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { UserError } from "../../base/user-error.ts";
import { counted, listed } from "../../base/wording.ts";
import { type Manifest, withJson } from "../../cluster/document.ts";
import { refusalFor } from "../../cluster/load/outcome.ts";
import { changesOf, type Fix, type PatchStep } from "../findings/finding.ts";
import { type Edit, patched, patchFor } from "../fixes/edits.ts";
import { fixFinder } from "../fixes/for-pending.ts";
import { amend } from "../fixes/trial.ts";
import { titleOf } from "../plan/object-id.ts";
import { apply, settle } from "../plan/play.ts";
import { Scene } from "../plan/scene.ts";
import { inflict } from "../what-if/damage.ts";
import { drainStep } from "../what-if/drain.ts";
import type { Rehearsal } from "../what-if/rehearsal.ts";
import { zoneOf } from "../what-if/usage.ts";
import { describeHarm, describeSideEffects } from "../what-if/wording.ts";
import { currentDocument } from "./manifests.ts";
import type { Action, ObjectId, Step } from "./shapes.ts";

/** A step that is ready to be taken. Whatever it has to try out first, it has tried. */
export interface Deed {
  readonly title: string;
  /** Returns the scene afterwards if its manifests changed, and the trouble that the fates of pods do not tell. */
  take(rehearsal: Rehearsal): { readonly scene?: Scene; readonly troubles?: readonly string[] };
}

type Preparer = (scene: Scene, target: ObjectId, value: string) => Deed;

const PREPARERS: Readonly<Record<Action, Preparer>> = { fail, drain, label, taint, scale, edit, fix };

/** Throws UserError, as does taking the step. */
export function prepare(scene: Scene, step: Step): Deed {
  const [, action = "", target = "", value = ""] = /^(\S+) (\S+) ?(.*)$/s.exec(step) ?? [];
  if (!Object.hasOwn(PREPARERS, action)) throw new UserError(`${JSON.stringify(step)} is no step of a what-if`);
  return PREPARERS[action as Action](scene, target, value.trim());
}

export function fixesFor(scene: Scene, id: ObjectId): Fix[] {
  const subject = scene.stored(id)?.object;
  return subject ? fixFinder(scene.cluster, scene.allDocuments(), scene.setting)(subject) : [];
}

function nodesMeant({ cluster: { store } }: Scene, target: ObjectId): Node[] {
  const isMeant = (node: Node): boolean => [`Node/${node.metadata.name}`, `Zone/${zoneOf(node)}`].includes(target);
  const nodes = store.list(Nodes).filter(isMeant);
  if (nodes.length === 0) throw new UserError(`there is no ${titleOf(target)}`);
  return nodes;
}

const namesOf = (nodes: readonly Node[]): string[] => nodes.map(({ metadata }) => metadata.name);
const nameIn = (target: ObjectId): string => target.slice(target.indexOf("/") + 1) || "the nodes without a zone";

function fail(scene: Scene, target: ObjectId): Deed {
  const nodes = namesOf(nodesMeant(scene, target).filter(isNodeReady));
  return {
    title: `Fail ${nameIn(target)}`,
    take(rehearsal) {
      const { damage } = inflict(rehearsal, nodes);
      // Lasting harm shows in the fates of the pods; an outage that passes does not.
      const passing = damage.workloads.filter(({ running, before }) => running >= before);
      return {
        troubles: [
          ...passing.map((harm) => `${titleOf(harm.workload)} ${describeHarm(harm)}`),
          ...describeSideEffects(damage),
        ],
      };
    },
  };
}

function drain(scene: Scene, target: ObjectId): Deed {
  const nodes = namesOf(nodesMeant(scene, target));
  return {
    title: `Drain ${nameIn(target)}`,
    take: (rehearsal) => ({
      troubles: drainStep(rehearsal, nodes, {}).blockers.map(({ pod, text }) => `Pod ${pod} ${text}`),
    }),
  };
}

function label(scene: Scene, target: ObjectId, text: string): Deed {
  const [, key, value] = /^([^=\s]+)(?:=(\S*)|-)$/.exec(text) ?? [];
  if (!key) throw new UserError("write KEY=VALUE to set a label, or KEY- to remove one");
  const path = ["metadata", "labels", key];
  if (value !== undefined) return editing(scene, target, `Label ${nameIn(target)} ${text}`, { set: path, to: value });
  return editing(scene, target, `Remove the label ${key} from ${nameIn(target)}`, { remove: path });
}

function taint(scene: Scene, target: ObjectId, text: string): Deed {
  const [, key, value, effect, removal] = /^([^=:\s]+?)(?:=([^:\s]*))?(?::(\w+))?(-)?$/.exec(text) ?? [];
  if (!key || !(effect || removal))
    throw new UserError("write KEY[=VALUE]:EFFECT to add a taint, or KEY- to remove one");
  const path = ["spec", "taints"];
  const held = (valueAt(currentDocument(scene, target).json, path) ?? []) as readonly Taint[];
  const others = held.filter((each) => each.key !== key || (effect && each.effect !== effect));
  if (!removal)
    return editing(scene, target, `Taint ${nameIn(target)} ${text}`, {
      set: path,
      to: [...others, { key, value, effect }],
    });
  if (others.length === held.length) throw new UserError(`${nameIn(target)} has no taint ${key} that can be removed`);
  return editing(scene, target, `Remove the taint ${key} from ${nameIn(target)}`, { set: path, to: others });
}

function scale(scene: Scene, target: ObjectId, text: string): Deed {
  if (!/^\d+$/.test(text)) throw new UserError("the number of replicas must be a whole number");
  return editing(scene, target, `Scale ${titleOf(target)} to ${text}`, { set: ["spec", "replicas"], to: Number(text) });
}

function edit(scene: Scene, target: ObjectId, text: string): Deed {
  const patch = patchIn(text);
  const fields = patch.map(({ path }) => path.split("/").findLast((step) => !/^\d+$/.test(step)) ?? "");
  return patching(scene, target, `Edit ${listed([...new Set(fields)])} of ${titleOf(target)}`, patch);
}

/** A patch that moves or copies could bring a hidden value into sight. */
function patchIn(text: string): PatchStep[] {
  const isPlain = (step: unknown): step is PatchStep =>
    isJsonObject(step) && ["add", "replace", "remove"].includes(`${step.op}`) && typeof step.path === "string";
  const patch: unknown = orUserError("the edit is no JSON Patch", () => JSON.parse(text));
  if (Array.isArray(patch) && patch.every(isPlain)) return patch;
  throw new UserError("an edit may only add, replace and remove");
}

function orUserError<Result>(message: string, work: () => Result): Result {
  try {
    return work();
  } catch {
    throw new UserError(message);
  }
}

function fix(scene: Scene, target: ObjectId, summary: string): Deed {
  const found = fixesFor(scene, target).find((each) => each.summary === summary && !each.withheld);
  if (!found) throw new UserError(`"${summary}" is no longer a fix for ${titleOf(target)}`);
  return { title: summary, take: () => ({ scene: accepted(amend(scene, changesOf(found), [target])) }) };
}

function editing(scene: Scene, id: ObjectId, title: string, wish: Edit): Deed {
  return patching(scene, id, title, patchFor(currentDocument(scene, id).json, [wish]));
}

function patching(scene: Scene, id: ObjectId, title: string, patch: readonly PatchStep[]): Deed {
  if (patch.length === 0) throw new UserError(`that changes nothing of ${titleOf(id)}`);
  const document = currentDocument(scene, id);
  const json = orUserError(`the edit no longer fits ${titleOf(id)}`, () => patched(document.json, patch));
  const changed = withJson(document, json as Manifest);
  if (json.kind !== document.json.kind || json.apiVersion !== document.json.apiVersion || scene.idOf(changed) !== id) {
    throw new UserError("an edit cannot change an object's kind, name or namespace");
  }
  const replicas = Number(valueAt(json, ["spec", "replicas"])) || 0;
  if (replicas > LIMITS.pods) throw new UserError(`the limit is ${counted(LIMITS.pods, "pod")}`);
  const change = (): Scene => {
    if (!scene.isManifest(id)) return updated(scene, id, changed.json);
    // Applying cannot change a pod, a Job or a node's size, but their authors would make them anew.
    if ([Pods, Jobs, Nodes].some(({ kind }) => kind === json.kind)) return amend(scene, [{ object: id, patch }], [id]);
    const after = new Scene(scene.cluster, scene.setting, [changed], { amends: scene });
    apply(after, [changed]);
    return after;
  };
  return {
    title,
    take(rehearsal) {
      const after = accepted(change());
      // Only pods that a node drives off are replaced for the controllers that Berth does not run.
      if (json.kind === Nodes.kind) rehearsal.playOut();
      else settle(scene.cluster, 0, replicas);
      return { scene: after };
    },
  };
}

/** As `kubectl edit` does, for an object that has no manifest. */
function updated(scene: Scene, id: ObjectId, json: Manifest): Scene {
  const { cluster, setting } = scene;
  const { resource = Pods } = scene.stored(id) ?? {};
  try {
    const { value, unknownFields } = readObject(cluster.api.catalog.of(resource), json);
    if (unknownFields.length > 0)
      throw new UserError(`unknown field ${listed(unknownFields.map((path) => path.join(".")))}`);
    cluster.api.update(resource, value);
  } catch (error) {
    throw new UserError(refusalFor(error, currentDocument(scene, id), resource, setting).message);
  }
  return new Scene(cluster, setting, [currentDocument(scene, id)], { amends: scene });
}

function accepted(scene: Scene): Scene {
  const [refusal] = scene.refusals;
  if (refusal) throw new UserError(refusal.message);
  return scene;
}
