// Go sends some unset fields as null. Stored objects leave them out, so they are put in on the way to a client.
import type { KubeObject } from "../api/object.ts";
import { schemaNamed, shortName } from "../api/schema.ts";
import type { Schema } from "../api/schema-types.ts";

/** Returns the value itself when nothing in it is null. */
type Filler = (value: unknown) => unknown;

/** Lists that are always sent, though their schemas do not require them. */
const ALWAYS_SENT = new Set([
  "io.k8s.api.autoscaling.v2.HorizontalPodAutoscalerStatus.currentMetrics",
  "io.k8s.api.discovery.v1.EndpointSlice.ports",
  "io.k8s.api.rbac.v1.ClusterRole.rules",
  "io.k8s.api.rbac.v1.Role.rules",
]);

/** Types that hold no null, and are too common or too deep to search. */
const WITHOUT_NULLS = new Set(["ObjectMeta", "PodSpec", "JSONSchemaProps"]);

const isTime = ({ $ref = "", byValue }: Schema): boolean => byValue === true && /\.(Micro)?Time$/.test($ref);
const nullIfUnset: Filler = (value) => (value === undefined || (Array.isArray(value) && !value.length) ? null : value);

const fillers = new Map<string, Filler | undefined>();

function fillerOfType(name: string): Filler | undefined {
  if (!fillers.has(name)) fillers.set(name, WITHOUT_NULLS.has(shortName(name)) ? undefined : structFiller(name));
  return fillers.get(name);
}

function fillerOf({ $ref, items }: Schema): Filler | undefined {
  if ($ref) return fillerOfType($ref);
  const fillItem = items && fillerOf(items);
  return (
    fillItem &&
    ((value) => {
      if (!Array.isArray(value)) return value;
      const filled = value.map(fillItem);
      return filled.every((item, at) => item === value[at]) ? value : filled;
    })
  );
}

function structFiller(name: string): Filler | undefined {
  const { properties = {}, required = [] } = schemaNamed(name);
  const fields = Object.entries(properties).flatMap(([key, schema]) => {
    const isNullable = isTime(schema) || (schema.items && required.includes(key)) || ALWAYS_SENT.has(`${name}.${key}`);
    const within = fillerOf(schema);
    const fill: Filler | undefined = isNullable ? (value) => nullIfUnset(within ? within(value) : value) : within;
    return fill ? [{ key, fill }] : [];
  });
  if (fields.length === 0) return undefined;
  return (value) => {
    if (!value) return value;
    const given = value as Record<string, unknown>;
    let result = given;
    for (const { key, fill } of fields) {
      const filled = fill(given[key]);
      if (filled === given[key]) continue;
      if (result === given) result = Object.assign({}, given);
      result[key] = filled;
    }
    return result;
  };
}

/** What puts the nulls into objects of a built-in type, if it can have any. Its results are only fit to be sent. */
export function nullFillerOf(schemaName: string): ((object: KubeObject) => unknown) | undefined {
  return fillerOfType(schemaName);
}
