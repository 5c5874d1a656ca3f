import { expect, test } from "vitest";
import { MAPS, served } from "../../../test/support/api-client.ts";
import { get, put } from "../../../test/support/cluster.ts";
import { Secrets } from "../../api/generated/resources.ts";

const RBAC = "rbac.authorization.k8s.io";
const HERE = `/apis/${RBAC}/v1/namespaces/default`;
const ROBOT = "/api/v1/namespaces/default/serviceaccounts/robot";

const as = (user) => ({ "impersonate-user": user });
const bearing = (token) => ({ authorization: `Bearer ${token}` });
const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "robot" } };
const role = (kind, metadata, rules) => ({ apiVersion: `${RBAC}/v1`, kind, metadata, rules });
const binding = (name, subject) => ({
  apiVersion: `${RBAC}/v1`,
  kind: "RoleBinding",
  metadata: { name },
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name },
  subjects: [subject],
});

test("a binding grants its role in its own namespace alone", async () => {
  const { cluster, get } = await served();
  put(cluster, binding("view", { kind: "User", name: "vera" }));
  expect((await get(MAPS, as("vera"))).kind).toBe("ConfigMapList");
  expect((await get("/api/v1/configmaps", as("vera"))).message).toBe(
    'configmaps is forbidden: User "vera" cannot list resource "configmaps" in API group "" at the cluster scope',
  );
  expect((await get("/api/v1/namespaces/default/secrets", as("vera"))).code).toBe(403);
});

test("a labelled role reaches the built-in ones, through each other", async () => {
  const { cluster, get } = await served();
  const labels = { [`${RBAC}/aggregate-to-view`]: "true" };
  put(cluster, binding("admin", { kind: "User", name: "ann" }));
  expect((await get("/api/v1/namespaces/default/podtemplates", as("ann"))).code).toBe(403);
  put(
    cluster,
    role("ClusterRole", { name: "templates", labels }, [
      { apiGroups: [""], resources: ["podtemplates"], verbs: ["list"] },
    ]),
  );
  expect((await get("/api/v1/namespaces/default/podtemplates", as("ann"))).kind).toBe("PodTemplateList");
});

test("nobody grants more than they hold", async () => {
  const { cluster, call } = await served();
  put(cluster, binding("admin", { kind: "User", name: "ann" }));
  const create = async (plural, object) => (await call("POST", `${HERE}/${plural}`, object, as("ann"))).body;
  const wide = role("Role", { name: "wide" }, [
    { apiGroups: [""], resources: ["nodes", "pods"], verbs: ["get", "list"] },
  ]);
  expect((await create("roles", wide)).message).toMatch(
    /not currently held:\n\{APIGroups:\[""\], Resources:\["nodes"\], Verbs:\["get" "list"\]\}$/,
  );
  expect((await create("rolebindings", binding("cluster-admin", { kind: "User", name: "ann" }))).code).toBe(403);
  expect((await create("rolebindings", binding("view", { kind: "User", name: "bob" }))).kind).toBe("RoleBinding");
});

test("a token carries its account's rights, and ends with its time or its account", async () => {
  const { cluster, call } = await served();
  put(cluster, account, binding("view", { kind: "ServiceAccount", name: "robot" }));
  const issue = async (spec) => (await call("POST", `${ROBOT}/token`, { spec })).body.status.token;
  const code = async (token, more = {}) => (await call("GET", MAPS, undefined, { ...bearing(token), ...more })).code;
  const [brief, lasting] = [await issue({ expirationSeconds: 600 }), await issue({})];
  expect([await code(brief), await code(brief, as("admin"))]).toEqual([200, 403]);
  expect([await code(`${brief}x`), await code(""), await code(await issue({ audiences: ["vault"] }))]).toEqual([
    401, 401, 401,
  ]);
  cluster.advance(700_000);
  expect([await code(brief), await code(lasting)]).toEqual([401, 200]);
  await call("DELETE", ROBOT);
  put(cluster, account);
  expect(await code(lasting)).toBe(401);
});

test("a token Secret is filled, and its token ends with it", async () => {
  const { cluster, call } = await served();
  const metadata = { name: "login", annotations: { "kubernetes.io/service-account.name": "robot" } };
  put(cluster, account, { apiVersion: "v1", kind: "Secret", metadata, type: "kubernetes.io/service-account-token" });
  const token = atob(get(cluster, Secrets, "login").data.token);
  const review = async () =>
    (await call("POST", "/apis/authentication.k8s.io/v1/tokenreviews", { spec: { token } })).body.status;
  expect((await review()).user.username).toBe("system:serviceaccount:default:robot");
  await call("DELETE", "/api/v1/namespaces/default/secrets/login");
  expect((await review()).authenticated).toBeUndefined();
});

test("an access review names the binding that allows", async () => {
  const { cluster, call } = await served();
  put(cluster, binding("view", { kind: "Group", name: "staff" }));
  const spec = {
    groups: ["staff"],
    resourceAttributes: { namespace: "default", verb: "get", resource: "pods", subresource: "log" },
  };
  expect((await call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })).body.status).toEqual({
    allowed: true,
    reason: 'RBAC: allowed by RoleBinding "view/default" of ClusterRole "view" to Group "staff"',
  });
});
