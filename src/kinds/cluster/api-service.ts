import { conditionOf } from "../../api/conditions.ts";
import { APIServices } from "../../api/generated/resources.ts";
import type { APIService } from "../../api/generated/types.ts";
import { checkPathSegment } from "../../api/names.ts";
import { AGE, NAME, text } from "../columns.ts";
import type { Kind } from "../kind.ts";

/** It is stored, but nothing is served through it. */
export const apiService: Kind<APIService> = {
  resource: APIServices,
  checkName: checkPathSegment,
  columns: [
    NAME,
    text("Service", ({ spec: { service } }) => (service ? `${service.namespace}/${service.name}` : "Local")),
    text("Available", ({ status }) => conditionOf(status.conditions, "Available")?.status ?? "Unknown"),
    AGE,
  ],
};
