import { PersistentVolumeClaims, Pods, StatefulSets } from "../../../api/generated/resources.ts";
import type { ControllerRevision, Pod, StatefulSet, StatefulSetStatus } from "../../../api/generated/types.ts";
import { type Draft, isDeleting, keyOf } from "../../../api/object.ts";
import { selectorOf } from "../../../api/selector.ts";
import { index } from "../../../store/indexes.ts";
import { type Controller, on, onOwned } from "../../controller.ts";
import { claimPods, onOrphan } from "../adoption.ts";
import { dropRevisions, type History, historyOf, templateIn } from "../history.ts";
import { changesIntent, type Pass, workloadController } from "../pass.ts";
import { changesStanding } from "../roster.ts";
import { applyRetention } from "./claims.ts";
import { ordinalsOf, statefulPod } from "./identity.ts";
import { type Members, membersOf } from "./members.ts";
import { Steps } from "./steps.ts";

function reconcile(pass: Pass<StatefulSet>): void {
  const { owner: set, store, api, clock } = pass;
  const { metadata, spec, status } = set;
  const isObserved = status.observedGeneration === metadata.generation;
  const knownHash = isObserved ? status.updateRevision?.slice(metadata.name.length + 1) : undefined;
  const history = historyOf(pass, "controller.kubernetes.io/hash", knownHash);
  if (!history) return;
  const selector = selectorOf(spec.selector);
  const members = membersOf(store, set, {
    selector,
    minReadySeconds: spec.minReadySeconds ?? 0,
    setName: metadata.name,
    updateRevision: history.latest.metadata.name,
  });
  claimPods(pass, selector, members);
  if (!isDeleting(set)) {
    if (!isObserved && spec.volumeClaimTemplates) {
      for (const [ordinal, pod] of [...members.pods].sort(([a], [b]) => a - b)) applyRetention(pass, ordinal, pod);
    }
    new Steps(pass, members, (ordinal) => podAt(set, ordinal, history)).take();
  }
  const written = api.write(StatefulSets, { ...set, status: statusOf(pass, members, history) });
  const unused = history.earlier.filter(
    ({ metadata: { name } }) =>
      name !== written.status.currentRevision && members.revisions.of(name) + members.leavingRevisions.of(name) === 0,
  );
  dropRevisions(pass, unused, unused.length - (spec.revisionHistoryLimit ?? unused.length));
  pass.wakeAt(members.nextAvailable(clock.now));
}

/** The revision that the pods had before the rollout, or the latest when there is none. */
function currentIn({ earlier, latest }: History, { status }: StatefulSet): ControllerRevision {
  return earlier.find(({ metadata }) => metadata.name === status.currentRevision) ?? latest;
}

/** Below the partition a pod comes back as it was. */
function podAt(set: StatefulSet, ordinal: number, history: History): Draft<Pod> {
  const { type, rollingUpdate } = set.spec.updateStrategy ?? {};
  const held = type === "OnDelete" ? 0 : (rollingUpdate?.partition ?? set.status.currentReplicas ?? 0);
  const revision = ordinal < ordinalsOf(set).start + held ? currentIn(history, set) : history.latest;
  const template = (revision !== history.latest && templateIn(revision)) || set.spec.template;
  return statefulPod(set, ordinal, template, revision.metadata.name);
}

function statusOf({ owner: set, clock }: Pass<StatefulSet>, members: Members, history: History): StatefulSetStatus {
  const { replicas = 1, updateStrategy } = set.spec;
  const updateRevision = history.latest.metadata.name;
  const updated = members.revisions.of(updateRevision);
  const isRolledOut = updateStrategy?.type !== "OnDelete" && updated >= replicas && members.serving >= replicas;
  const currentRevision = isRolledOut ? updateRevision : currentIn(history, set).metadata.name;
  return {
    observedGeneration: set.metadata.generation,
    replicas: members.pods.size,
    readyReplicas: members.serving || undefined,
    currentReplicas: members.revisions.of(currentRevision) || undefined,
    updatedReplicas: updated || undefined,
    currentRevision,
    updateRevision,
    collisionCount: history.collisionCount ?? 0,
    conditions: set.status.conditions,
    availableReplicas: members.serving - members.warmingOrdinals(clock.now).length,
  };
}

/** By the name that each of a set's claims has before its ordinal. */
const byClaimPrefix = index(StatefulSets, ({ metadata: { namespace, name }, spec }) =>
  spec.volumeClaimTemplates?.map(({ metadata }) => keyOf({ namespace, name: `${metadata.name}-${name}` })),
);

/** A pod waits for its old claim to be gone, and then gets a new one. */
const onClaimGone = on(PersistentVolumeClaims, (before, after, wake, { store }) => {
  if (!before || after) return;
  for (const set of store.lookup(byClaimPrefix, keyOf(before.metadata).replace(/-\d+$/, ""))) wake(keyOf(set.metadata));
});

export const statefulSetController: Controller = workloadController({
  resource: StatefulSets,
  name: "statefulset-controller",
  triggers: [
    onOwned(Pods, StatefulSets, changesStanding),
    onOrphan(Pods, StatefulSets, ({ spec }) => selectorOf(spec.selector)),
    onClaimGone,
  ],
  matters: changesIntent,
  reconcile,
});
