// What a client's write pays for managedFields, and what a custom object pays for its schema and rules.
import { ConfigMaps, CustomResourceDefinitions, Deployments } from "../src/api/generated/resources.ts";
import { type KubeObject, withMetadata } from "../src/api/object.ts";
import { applyPatch } from "../src/apiserver/apply/apply.ts";
import { trackUpdate } from "../src/apiserver/apply/track.ts";
import { readObject } from "../src/apiserver/read-object.ts";
import { ControlPlane } from "../src/cluster/control-plane.ts";
import type { Kind } from "../src/kinds/kind.ts";
import { report } from "./support/measure.ts";
import { benchDeployment } from "./support/workload.ts";

const RUNS = 20_000;
const { api } = new ControlPlane({ now: 0, controllers: [] });
const writer = { manager: "bench", now: "2026-01-01T00:00:00Z", force: false };

/** Microseconds of CPU for one call, once warm. */
function cost(work: () => unknown): number {
  for (let run = 0; run < RUNS / 4; run++) work();
  const start = process.cpuUsage();
  for (let run = 0; run < RUNS; run++) work();
  return process.cpuUsage(start).user / RUNS;
}

function measure(kind: Kind, draft: object): void {
  const json = JSON.parse(JSON.stringify({ ...draft, apiVersion: kind.resource.apiVersion, kind: kind.resource.kind }));
  const { value } = readObject(kind, json);
  const live = applyPatch(kind, undefined, json, writer);
  const labelled: KubeObject = withMetadata(live, { labels: { touched: "yes" } });
  report(`${kind.resource.kind} (µs)`, {
    create: cost(() => trackUpdate(kind, undefined, value, writer)),
    patch: cost(() => trackUpdate(kind, live, labelled, writer)),
    apply: cost(() => applyPatch(kind, live, json, writer)),
    ...(kind.schema && { validate: cost(() => kind.validate?.(readObject(kind, json).value, undefined)) }),
  });
}

const spec = {
  type: "object",
  properties: {
    replicas: { type: "integer", minimum: 0 },
    limit: { type: "integer" },
    size: { type: "string", pattern: "^[0-9]+Mi$" },
  },
  "x-kubernetes-validations": [{ rule: "self.replicas <= self.limit" }],
};
api.create(CustomResourceDefinitions, {
  metadata: { name: "caches.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Cache", plural: "caches" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
      },
    ],
  },
});

measure(api.catalog.of(ConfigMaps), { metadata: { name: "settings" }, data: { mode: "live", level: "3" } });
measure(api.catalog.of(Deployments), benchDeployment("web", 3));
for (const kind of api.catalog.all().filter(({ schema }) => schema)) {
  measure(kind, { metadata: { name: "hot" }, spec: { replicas: 1, limit: 5, size: "64Mi" } });
}
