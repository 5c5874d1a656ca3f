import { Namespaces } from "../../api/generated/resources.ts";
import type { Namespace } from "../../api/generated/types.ts";
import { checkDnsLabel, checkLabelKey, nameRule } from "../../api/names.ts";
import { isDeleting, withMetadata } from "../../api/object.ts";
import { LABELS } from "../../api/well-known.ts";
import { amend, fill } from "../amend.ts";
import { AGE, NAME, text } from "../columns.ts";
import { type Field, validator } from "../field.ts";
import type { Kind } from "../kind.ts";
import { checkFinalizerDomain } from "../metadata.ts";

/** Holds a deleted namespace until it is empty. */
export const NAMESPACE_FINALIZER = "kubernetes";

function withNameLabel(namespace: Namespace): Namespace {
  const { name, labels } = namespace.metadata;
  if (!name || labels?.[LABELS.namespaceName] === name) return namespace;
  return withMetadata(namespace, { labels: { ...labels, [LABELS.namespaceName]: name } });
}

function withFinalizer(namespace: Namespace): Namespace {
  const { finalizers = [] } = namespace.spec;
  if (finalizers.includes(NAMESPACE_FINALIZER)) return namespace;
  return { ...namespace, spec: { finalizers: [...finalizers, NAMESPACE_FINALIZER] } };
}

function checkFinalizer(finalizer: Field<string>): void {
  finalizer.is(checkLabelKey);
  checkFinalizerDomain(finalizer);
}

export const namespace: Kind<Namespace> = {
  resource: Namespaces,
  returnsDeleted: true,
  checkName: nameRule(checkDnsLabel),
  defaults: (given) => amend(withNameLabel(given), { status: fill(given.status ?? {}, { phase: "Active" }) }),
  complete: withFinalizer,
  initialStatus: () => ({ phase: "Active" }),
  prepare: (given, old) => (old ? amend(given, { spec: old.spec }) : withFinalizer(withNameLabel(given))),
  validate: validator((object) => {
    const finalizers = object.at("spec").at("finalizers");
    for (const name of finalizers.value ?? []) checkFinalizer(finalizers.holding(name));
  }),
  validateStatus: validator((object) => {
    const phase = object.at("status").child("Phase", object.value.status.phase);
    const [wanted, state] = isDeleting(object.value) ? ["Terminating", "not empty"] : ["Active", "empty"];
    if (phase.value !== wanted) phase.invalid(`may only be '${wanted}' if \`deletionTimestamp\` is ${state}`);
  }),
  parts: {
    finalize: {
      take: (given, old) => amend(given, { status: old.status }),
      validate: validator((object) => object.at("spec").at("finalizers").each(checkFinalizer)),
    },
  },
  beginDeletion: (object) => amend(object, { status: amend(object.status, { phase: "Terminating" }) }),
  holdsDeletion: ({ spec }) => Boolean(spec.finalizers?.length),
  columns: [NAME, text("Status", ({ status }) => status.phase ?? ""), AGE],
  fields: { "status.phase": ({ status }) => status.phase ?? "" },
};
