import { type Field, validator } from "../field.ts";

/** Parts of `status.replicas`. */
const PARTS = ["fullyLabeledReplicas", "updatedReplicas", "readyReplicas", "currentReplicas", "availableReplicas"];

/** The counts in a workload's status are not negative, and no part is greater than its whole. */
export const validateCounts = validator<{ readonly status: object }>((object) => {
  const counts = new Map(Object.entries(object.value.status).filter(([, value]) => typeof value === "number"));
  const at = (key: string): Field<number | undefined> => object.at("status").child(key, counts.get(key));
  for (const key of counts.keys()) at(key).atLeast(0);
  for (const key of PARTS) at(key).atMost(at("replicas").value ?? 0, "cannot be greater than status.replicas");
  at("availableReplicas").atMost(at("readyReplicas").value ?? 0, "cannot be greater than readyReplicas");
});
