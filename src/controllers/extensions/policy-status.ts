import { ValidatingAdmissionPolicies } from "../../api/generated/resources.ts";
import { type Controller, onOwn, reconciling } from "../controller.ts";

/** Clients wait for this status before they rely on a policy. Expressions are not checked against the kinds' types. */
export const POLICY_STATUS: Controller = {
  name: "admission-policy-status",
  triggers: [onOwn(ValidatingAdmissionPolicies)],
  reconcile: reconciling(ValidatingAdmissionPolicies, (policy, { api }) => {
    const { metadata, status } = policy;
    if (status.observedGeneration === metadata.generation) return;
    api.write(ValidatingAdmissionPolicies, {
      ...policy,
      status: { observedGeneration: metadata.generation, typeChecking: {} },
    });
  }),
};
