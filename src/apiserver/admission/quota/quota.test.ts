import fc from "fast-check";
import { expect, test } from "vitest";
import { get, pod, put, requesting, service, testCluster } from "../../../../test/support/cluster.ts";
import { Pods, ResourceQuotas } from "../../../api/generated/resources.ts";
import { milliValue } from "../../../api/quantity.ts";
import { sumOf } from "../../../base/collections.ts";

const quota = (hard, more = {}) => ({
  apiVersion: "v1",
  kind: "ResourceQuota",
  metadata: { name: "q" },
  spec: { hard, ...more },
});
const configMap = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });
const used = (cluster) => get(cluster, ResourceQuotas, "q").status.used;

test("a pod past the quota is refused, with the numbers", () => {
  const cluster = testCluster();
  put(cluster, quota({ "requests.cpu": "1", pods: "5" }), pod("a", requesting({ cpu: "400m" })));
  expect(() => put(cluster, pod("b", requesting({ cpu: "700m" })))).toThrow(
    'pods "b" is forbidden: exceeded quota: q, requested: requests.cpu=700m, used: requests.cpu=400m, limited: requests.cpu=1',
  );
  expect(used(cluster)).toEqual({ "requests.cpu": "400m", pods: "1" });
});

test("containers must state what a quota counts", () => {
  expect(() => put(testCluster(), quota({ cpu: "1", "limits.memory": "1Gi" }), pod("a"))).toThrow(
    "failed quota: q: must specify cpu for: app; limits.memory for: app",
  );
});

test("any kind can be counted", () => {
  const cluster = testCluster();
  put(cluster, quota({ "count/configmaps": "2" }), configMap("one"));
  expect(used(cluster)).toEqual({ "count/configmaps": "2" });
  expect(() => put(cluster, configMap("two"))).toThrow("requested: count/configmaps=1, used: count/configmaps=2");
});

test("an update is charged for what it adds", () => {
  const cluster = testCluster();
  put(cluster, quota({ "services.nodeports": "1" }), service("a", { type: "NodePort" }), service("b"));
  put(cluster, service("a", { type: "NodePort", selector: { app: "other" } }));
  expect(() => put(cluster, service("b", { type: "NodePort" }))).toThrow("requested: services.nodeports=1");
});

test("scopes choose the pods that count", () => {
  const cluster = testCluster();
  put(cluster, quota({ pods: "1" }, { scopes: ["BestEffort"] }), pod("a"), pod("sized", requesting({ cpu: "1" })));
  expect(() => put(cluster, pod("b"))).toThrow("exceeded quota: q");
});

test("usage equals a recount after any creations, deletions and undone trials", () => {
  const step = fc.record({
    name: fc.constantFrom("a", "b", "c", "d"),
    milli: fc.integer({ min: 1, max: 3000 }),
    undone: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
      const cluster = testCluster();
      put(cluster, quota({ cpu: "100" }));
      for (const { name, milli, undone } of steps) {
        const toggle = () => {
          if (get(cluster, Pods, name))
            cluster.api.delete(Pods, { namespace: "default", name }, { gracePeriodSeconds: 0 });
          else put(cluster, pod(name, requesting({ cpu: `${milli}m` })));
          cluster.settle();
        };
        if (undone) cluster.trial(toggle);
        else toggle();
      }
      const recount = sumOf(cluster.store.list(Pods), ({ spec }) =>
        milliValue(spec.containers[0].resources.requests.cpu),
      );
      expect(milliValue(used(cluster).cpu)).toBe(recount);
    }),
    { numRuns: 30 },
  );
});
