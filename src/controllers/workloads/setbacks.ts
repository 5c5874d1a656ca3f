// What a workload remembers of pods that it could not make, or could not keep.
import type { ApiError } from "../../api/errors.ts";
import {
  LimitRanges,
  MutatingWebhookConfigurations,
  Namespaces,
  Pods,
  PriorityClasses,
  ResourceQuotas,
  RuntimeClasses,
  ServiceAccounts,
  ValidatingAdmissionPolicies,
  ValidatingAdmissionPolicyBindings,
  ValidatingWebhookConfigurations,
} from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { isDeleting, type KubeObject, keyOf, nameInKey } from "../../api/object.ts";
import { isOf, type Resource } from "../../api/resource.ts";
import { SECOND } from "../../base/clock.ts";
import type { World } from "../../kinds/kind.ts";
import type { NoteBook, Notes } from "../../store/notes.ts";
import type { Store } from "../../store/store.ts";
import { on, type Trigger } from "../controller.ts";

interface Refusal {
  readonly error: ApiError;
  readonly attempts: number;
}

/** The last pod of each of a workload's latest rounds of making pods, and how many rounds in a row found one dead. */
interface LastPods {
  readonly pods: readonly { readonly name: string; readonly uid: string }[];
  readonly generation: number | undefined;
  readonly madeAt: number;
  readonly deaths: number;
  readonly resumeAt?: number;
}

const FIRST_RETRY = 5;
const LONGEST_RETRY = 1000 * SECOND;
const SHORT_LIFE = 5 * SECOND;
const ROUNDS_REMEMBERED = 8;
const DEATHS_BEFORE_PAUSES = 10;
const LONGEST_PAUSE = 30 * SECOND;

const refusals = (store: Store, kind: string): Notes<Refusal> => store.notes(book<Refusal>("refusals", kind));
const lastPods = (store: Store, kind: string): Notes<LastPods> => store.notes(book<LastPods>("last pods", kind));
const book = <Value>(topic: string, kind: string): NoteBook<Value> => ({ name: `${topic} of ${kind}` });

/**
 * Why the API refused what a workload last tried to make, for as long as it does. Ask the direct owner: for a
 * Deployment's pods that is its ReplicaSet, and for a CronJob's, its Job.
 */
export function refusalOf(store: Store, { kind, metadata }: KubeObject): ApiError | undefined {
  return refusals(store, kind).get(keyOf(metadata))?.error;
}

/** Notes how a pass ended, and returns the time to try again after a refusal. */
export function noteRefusal(
  { store, clock }: World,
  owner: KubeObject,
  error: ApiError | undefined,
): number | undefined {
  const notes = refusals(store, owner.kind);
  if (!error && notes.size === 0) return undefined;
  const key = keyOf(owner.metadata);
  const attempts = notes.get(key)?.attempts ?? 0;
  notes.set(key, error && { error, attempts: attempts + 1 });
  return error && clock.now + Math.min(FIRST_RETRY * 2 ** attempts, LONGEST_RETRY);
}

export function noteLastPod({ store, clock }: World, owner: KubeObject, { metadata: { name, uid } }: Pod): void {
  const { survivors, deaths } = fateOfLastPods(store, owner, clock.now);
  const pods = [...survivors, { name, uid }].slice(-ROUNDS_REMEMBERED);
  const { generation } = owner.metadata;
  lastPods(store, owner.kind).set(keyOf(owner.metadata), { pods, generation, madeAt: clock.now, deaths });
}

/** A new spec, or a quiet while, wipes the slate. */
function fateOfLastPods(
  store: Store,
  { kind, metadata }: KubeObject,
  now: number,
): { survivors: LastPods["pods"]; deaths: number } {
  const last = lastPods(store, kind).get(keyOf(metadata));
  const isRecent = last && (last.resumeAt !== undefined || now - last.madeAt <= SHORT_LIFE);
  if (!isRecent || last.generation !== metadata.generation) return { survivors: [], deaths: 0 };
  const survivors = last.pods.filter(({ name, uid }) => {
    const pod = store.get(Pods, { namespace: metadata.namespace, name });
    return pod?.metadata.uid === uid && pod.status.phase !== "Failed" && !isDeleting(pod);
  });
  return { survivors, deaths: survivors.length < last.pods.length ? last.deaths + 1 : 0 };
}

/**
 * The time before which a workload should make no pod. Upstream replaces a pod that dies at birth as fast as the network
 * lets it. Here nothing would slow that loop, so after a few rounds it pauses.
 */
export function pausedUntil({ store, clock: { now } }: World, owner: KubeObject): number | undefined {
  const { deaths } = fateOfLastPods(store, owner, now);
  if (deaths < DEATHS_BEFORE_PAUSES) return undefined;
  const notes = lastPods(store, owner.kind);
  const key = keyOf(owner.metadata);
  const last = notes.get(key);
  const resumeAt = last?.resumeAt ?? now + Math.min(SECOND * 2 ** (deaths - DEATHS_BEFORE_PAUSES), LONGEST_PAUSE);
  notes.set(key, last && { ...last, resumeAt });
  return resumeAt > now ? resumeAt : undefined;
}

export function forgetSetbacks(store: Store, { kind }: Resource, key: string): void {
  refusals(store, kind).set(key, undefined);
  lastPods(store, kind).set(key, undefined);
}

const CURES: readonly Resource[] = [
  ResourceQuotas,
  LimitRanges,
  ServiceAccounts,
  Namespaces,
  PriorityClasses,
  RuntimeClasses,
  ValidatingAdmissionPolicies,
  ValidatingAdmissionPolicyBindings,
  ValidatingWebhookConfigurations,
  MutatingWebhookConfigurations,
];

/** Wakes refused workloads when something that admission reads changes for their namespace. */
export function onCures({ kind }: Resource): Trigger[] {
  return CURES.map((cure) =>
    on(cure, (before, after, wake, { store }) => {
      const changed = after ?? before;
      const notes = refusals(store, kind);
      if (!changed || notes.size === 0) return;
      const { name, namespace } = changed.metadata;
      const scope = isOf(Namespaces, changed) ? name : namespace;
      const keys = [...notes.entries()].map(([key]) => key);
      for (const key of keys.sort()) if (!scope || nameInKey(key).namespace === scope) wake(key);
    }),
  );
}
