import { expect, test } from "vitest";
import { deployment, get, pod, put, testCluster } from "../../../../test/support/cluster.ts";
import { Deployments, Namespaces } from "../../../api/generated/resources.ts";
import { withMetadata } from "../../../api/object.ts";

function label(cluster, labels, warn = undefined) {
  const prefixed = Object.entries(labels).map(([mode, value]) => [`pod-security.kubernetes.io/${mode}`, value]);
  cluster.api.update(
    Namespaces,
    withMetadata(get(cluster, Namespaces, "default"), { labels: Object.fromEntries(prefixed) }),
    { warn },
  );
  return cluster;
}

const secured = (securityContext) => ({ containers: [{ name: "app", image: "app:1", securityContext }] });

test("restricted names all that a plain pod lacks", () => {
  expect(() => put(label(testCluster(), { enforce: "restricted" }), pod("a"))).toThrow(
    'pods "a" is forbidden: violates PodSecurity "restricted:latest": ' +
      'allowPrivilegeEscalation != false (container "app" must set securityContext.allowPrivilegeEscalation=false), ' +
      'unrestricted capabilities (container "app" must set securityContext.capabilities.drop=["ALL"]), ' +
      'runAsNonRoot != true (pod or container "app" must set securityContext.runAsNonRoot=true), ' +
      'seccompProfile (pod or container "app" must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")',
  );
});

test("restricted admits a pod that has it all", () => {
  const context = {
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
    runAsNonRoot: true,
    seccompProfile: { type: "RuntimeDefault" },
  };
  expect(put(label(testCluster(), { enforce: "restricted" }), pod("a", secured(context))).metadata.name).toBe("a");
});

test.each([
  [{ hostNetwork: true }, "host namespaces (hostNetwork=true)"],
  [{ volumes: [{ name: "v", hostPath: { path: "/" } }] }, 'hostPath volumes (volume "v")'],
  [secured({ privileged: true }), 'privileged (container "app" must not set securityContext.privileged=true)'],
  [
    secured({ capabilities: { add: ["SYS_ADMIN"] } }),
    'must not include "SYS_ADMIN" in securityContext.capabilities.add',
  ],
  [secured({ seLinuxOptions: { user: "u" } }), "set forbidden securityContext.seLinuxOptions: user may not be set"],
])("baseline refuses %j", (spec, message) => {
  expect(() => put(label(testCluster(), { enforce: "baseline" }), pod("a", spec))).toThrow(message);
});

test("a pinned version has that version's rules", () => {
  const spec = { securityContext: { sysctls: [{ name: "net.ipv4.tcp_rmem", value: "1" }] } };
  expect(() => put(label(testCluster(), { enforce: "baseline", "enforce-version": "v1.28" }), pod("a", spec))).toThrow(
    "forbidden sysctls",
  );
  expect(put(label(testCluster(), { enforce: "baseline" }), pod("a", spec)).metadata.name).toBe("a");
});

test("a workload is accepted with a warning, and a stricter namespace warns of its pods", () => {
  const [cluster, warnings] = [testCluster(), []];
  const warn = (text) => warnings.push(text);
  put(cluster, pod("a", { hostPID: true }), pod("b", { hostPID: true }), deployment("web", 0, { hostPID: true }));
  label(cluster, { enforce: "baseline" }, warn);
  cluster.api.update(Deployments, get(cluster, Deployments, "web"), { warn });
  expect(warnings).toEqual([
    'existing pods in namespace "default" violate the new PodSecurity enforce level "baseline:latest"',
    "a (and 1 other pod): host namespaces",
    'would violate PodSecurity "baseline:latest": host namespaces (hostPID=true)',
  ]);
});

test("a level that does not exist is refused", () => {
  expect(() => label(testCluster(), { enforce: "strict" })).toThrow("must be one of privileged, baseline, restricted");
});
