import { Leases } from "../../api/generated/resources.ts";
import type { Lease } from "../../api/generated/types.ts";
import { amendSpec } from "../amend.ts";
import { AGE, NAME, text } from "../columns.ts";
import { validator } from "../field.ts";
import type { Kind } from "../kind.ts";

export const lease: Kind<Lease> = {
  resource: Leases,
  createsOnUpdate: true,
  needsResourceVersion: true,
  takesAnyFinalizer: true,
  // Coordinated leader election is behind a feature gate that is off by default.
  defaults: (object) => amendSpec(object, { strategy: undefined, preferredHolder: undefined }),
  validate: validator((object) => {
    object.at("spec").at("leaseDurationSeconds").atLeast(1, "must be greater than 0");
    object.at("spec").at("leaseTransitions").atLeast(0);
  }),
  columns: [NAME, text("Holder", ({ spec }) => spec.holderIdentity ?? ""), AGE],
};
