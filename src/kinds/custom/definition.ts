import { CustomResourceDefinitions } from "../../api/generated/resources.ts";
import type { CustomResourceDefinition } from "../../api/generated/types.ts";
import { hasFinalizer, isDeleting, withMetadata } from "../../api/object.ts";
import { distinct } from "../../base/collections.ts";
import { amend, amendSpec, fill } from "../amend.ts";
import { validator } from "../field.ts";
import type { Kind } from "../kind.ts";
import { checkDefinition, checkStoredVersions } from "./check-definition.ts";
import { withAcceptedNames } from "./names.ts";

/** Keeps a deleted definition until its objects are gone. */
export const INSTANCE_CLEANUP = "customresourcecleanup.apiextensions.k8s.io";

export const DEFINITION: Kind<CustomResourceDefinition> = {
  resource: CustomResourceDefinitions,
  needsResourceVersion: true,
  takesAnyFinalizer: true,
  defaults(definition) {
    const { names, conversion = { strategy: "None" } } = definition.spec;
    const derived = names.kind ? { singular: names.kind.toLowerCase(), listKind: `${names.kind}List` } : {};
    const { webhook } = conversion;
    const clientConfig =
      webhook?.clientConfig &&
      amend(webhook.clientConfig, { service: fill(webhook.clientConfig.service, { port: 443 }) });
    return amendSpec(definition, {
      names: fill(names, derived),
      conversion: amend(conversion, { webhook: webhook && amend(webhook, { clientConfig }) }),
    });
  },
  /** No controller has to run first: a definition is served from the moment that it is stored. */
  prepare(definition, _old, world) {
    const { spec, status } = definition;
    const storage = spec.versions.find((version) => version.storage)?.name ?? [];
    const storedVersions = distinct([status.storedVersions ?? [], storage].flat());
    return withAcceptedNames({ ...definition, status: { ...status, storedVersions } }, world);
  },
  validate: validator(checkDefinition),
  validateStatus: validator(checkStoredVersions),
  isNewGeneration: (definition, old) => definition.spec !== old.spec,
  beginDeletion(definition) {
    if (isDeleting(definition) || hasFinalizer(definition, INSTANCE_CLEANUP)) return definition;
    return withMetadata(definition, { finalizers: [...(definition.metadata.finalizers ?? []), INSTANCE_CLEANUP] });
  },
};
