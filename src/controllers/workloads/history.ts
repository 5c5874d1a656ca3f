// The ControllerRevisions in which StatefulSets and DaemonSets keep their templates.
import { DecodeError, decode } from "../../api/decode.ts";
import { ControllerRevisions } from "../../api/generated/resources.ts";
import type { ControllerRevision, DaemonSet, PodTemplateSpec, StatefulSet } from "../../api/generated/types.ts";
import { controlledBy } from "../../api/object.ts";
import { selectorOf } from "../../api/selector.ts";
import { canonicalJson, jsonEqual, valueAt } from "../../base/json.ts";
import { memoize, memoizeWith } from "../../base/memoize.ts";
import { templateDefaults } from "../../kinds/pod/defaults.ts";
import { claimAll } from "./adoption.ts";
import type { Pass } from "./pass.ts";
import { byAge } from "./roster.ts";
import { hashedName, templateHash } from "./template.ts";

/** The template that a revision holds. Anyone may write one, so it may hold none. */
export const templateIn: (revision: ControllerRevision) => PodTemplateSpec | undefined = memoize(({ data }) => {
  const json = valueAt(data, ["spec", "template"]);
  try {
    return json
      ? templateDefaults(decode<PodTemplateSpec>("io.k8s.api.core.v1.PodTemplateSpec", json).value)
      : undefined;
  } catch (error) {
    if (error instanceof DecodeError) return undefined;
    throw error;
  }
});

/** By content, never by hash: a revision that a real cluster made is recognised. */
const holds = memoizeWith((revision: ControllerRevision, template: PodTemplateSpec) => {
  const { data } = revision;
  return (
    jsonEqual(valueAt(data, ["spec", "template"]), replacing(template)) || jsonEqual(templateIn(revision), template)
  );
});

const replacing = (template: PodTemplateSpec): object => ({ ...template, $patch: "replace" });

export interface History {
  /** Oldest first. */
  readonly earlier: readonly ControllerRevision[];
  /** The revision with the workload's template. */
  readonly latest: ControllerRevision;
  readonly collisionCount: number | undefined;
}

/**
 * A workload's revisions, with one for its template made or moved to the top. There is none when the API refuses it.
 * `knownHash` is the hash that running pods have for this template, in a dump that left out the revisions.
 */
export function historyOf(
  pass: Pass<StatefulSet | DaemonSet>,
  hashLabel: string,
  knownHash?: string,
): History | undefined {
  const { owner, api, store } = pass;
  const { template, selector } = owner.spec;
  const all = claimAll(pass, ControllerRevisions, selectorOf(selector));
  all.sort((a, b) => a.revision - b.revision || byAge(a, b));
  const known = all.findLast((each) => holds(each, template));
  const earlier = all.filter((each) => each !== known);
  const revision = (all.at(-1)?.revision ?? 0) + 1;
  let { collisionCount } = owner.status;
  if (known) {
    const latest = known === all.at(-1) ? known : api.write(ControllerRevisions, { ...known, revision });
    return { earlier, latest, collisionCount };
  }
  const { name: prefix, namespace, annotations } = owner.metadata;
  let hash = (all.length === 0 && knownHash) || templateHash(template, collisionCount);
  while (store.get(ControllerRevisions, { namespace, name: hashedName(prefix, hash) })) {
    collisionCount = (collisionCount ?? 0) + 1;
    hash = templateHash(template, collisionCount);
  }
  const labels = { ...template.metadata.labels, [hashLabel]: hash };
  const metadata = {
    name: hashedName(prefix, hash),
    namespace,
    labels,
    annotations,
    ownerReferences: [controlledBy(owner)],
  };
  // kubectl compares this patch with one of its own byte by byte, so the keys are sorted as there.
  const data = JSON.parse(canonicalJson({ spec: { template: replacing(template) } }));
  const create = (): ControllerRevision => api.create(ControllerRevisions, { metadata, data, revision });
  const latest = pass.request(create, "FailedCreate", "Error creating");
  return latest && { earlier, latest, collisionCount };
}

/** Deletes the oldest `count` of these revisions. */
export function dropRevisions({ api }: Pass, revisions: readonly ControllerRevision[], count: number): void {
  for (const { metadata } of revisions.slice(0, Math.max(0, count))) api.delete(ControllerRevisions, metadata);
}

/** How many pods there are of each revision. */
export class RevisionCounts {
  readonly #counts = new Map<string | undefined, number>();

  of(revision: string | undefined): number {
    return this.#counts.get(revision) ?? 0;
  }

  count(revision: string | undefined, present: boolean): void {
    const count = this.of(revision) + (present ? 1 : -1);
    if (count === 0) this.#counts.delete(revision);
    else this.#counts.set(revision, count);
  }
}
