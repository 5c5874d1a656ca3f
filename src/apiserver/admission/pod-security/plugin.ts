import { InvalidError } from "../../../api/errors.ts";
import { Namespaces, Pods } from "../../../api/generated/resources.ts";
import type { Namespace, Pod } from "../../../api/generated/types.ts";
import { allContainers } from "../../../api/pod-state.ts";
import { templateOf } from "../../../api/pod-template.ts";
import { isOf } from "../../../api/resource.ts";
import { groupBy } from "../../../base/collections.ts";
import { jsonEqual } from "../../../base/json.ts";
import { counted } from "../../../base/wording.ts";
import type { AdmissionPlugin } from "../plugin.ts";
import { type FailedCheck, Refusal } from "../refusal.ts";
import { failedChecks, policyErrors, policyOf, type Standard } from "./policy.ts";

const describe = ({ title }: Standard, failed: readonly FailedCheck[]): string =>
  `PodSecurity "${title}": ${failed.map(({ reason, detail }) => `${reason} (${detail})`).join(", ")}`;

/** A running pod is judged again only when what it runs changes. */
const imagesOf = ({ spec }: Pod): unknown => [allContainers(spec).map(({ image }) => image), spec.ephemeralContainers];

/** Pods must meet their namespace's standard. A workload whose pods would not is accepted, with a warning. */
export const podSecurity: AdmissionPlugin = {
  validate(object, { operation, old, options: { warn, subresource }, world }) {
    const labels = world.store.get(Namespaces, { name: object.metadata.namespace ?? "" })?.metadata.labels;
    if (!labels || operation === "DELETE" || (subresource && subresource !== "ephemeralcontainers")) return;
    const policy = policyOf(labels);
    const template = policy.enforce.strictness + policy.warn.strictness > 0 && templateOf(object);
    if (!template) return;
    if (isOf(Pods, object)) {
      if (old && isOf(Pods, old) && jsonEqual(imagesOf(object), imagesOf(old))) return;
      const failed = failedChecks(object.spec, object.metadata.annotations, policy.enforce);
      const grounds = { type: "pod-security", level: policy.enforce.title, failed } as const;
      if (failed.length > 0) throw new Refusal(Pods, object, `violates ${describe(policy.enforce, failed)}`, grounds);
    }
    const doubtful = warn ? failedChecks(template.spec, template.metadata.annotations, policy.warn) : [];
    if (doubtful.length > 0) warn?.(`would violate ${describe(policy.warn, doubtful)}`);
  },
};

/** A namespace's policy must be readable, and a stricter one warns of the pods that it would not have let in. */
export const podSecurityLabels: AdmissionPlugin<Namespace> = {
  resource: Namespaces,
  validate({ metadata: { name, labels = {} } }, { operation, old, options: { warn }, world }) {
    if (operation === "DELETE") return;
    const errors = policyErrors(labels);
    const oldLabels = old?.metadata.labels ?? {};
    if (errors.length > 0 && !jsonEqual(errors, policyErrors(oldLabels)))
      throw new InvalidError(Namespaces, name, errors);
    const [before, after] = [policyOf(oldLabels).enforce, policyOf(labels).enforce];
    if (!warn || (after.version === before.version && after.strictness <= before.strictness)) return;
    const byReasons = groupBy(world.store.list(Pods, name), ({ spec, metadata }) =>
      failedChecks(spec, metadata.annotations, after)
        .map(({ reason }) => reason)
        .join(", "),
    );
    byReasons.delete("");
    if (byReasons.size > 0)
      warn(`existing pods in namespace "${name}" violate the new PodSecurity enforce level "${after.title}"`);
    const lines = [...byReasons].map(([reasons, pods]) => {
      const [first] = pods.map(({ metadata }) => metadata.name).sort();
      return `${first}${pods.length > 1 ? ` (and ${counted(pods.length - 1, "other pod")})` : ""}: ${reasons}`;
    });
    for (const line of lines.sort()) warn(line);
  },
};
