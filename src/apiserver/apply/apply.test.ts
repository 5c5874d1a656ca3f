import fc from "fast-check";
import { expect, test } from "vitest";
import { MAPS, served } from "../../../test/support/api-client.ts";
import { deployment, put, testCluster } from "../../../test/support/cluster.ts";
import { ConfigMaps } from "../../api/generated/resources.ts";
import { applyPatch } from "./apply.ts";

const APPLY = { "content-type": "application/apply-patch+yaml" };
const WEB = "/apis/apps/v1/namespaces/default/deployments/web";

const settings = (data) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data });
const owners = ({ metadata }) =>
  Object.fromEntries(metadata.managedFields.map(({ manager, fieldsV1 }) => [manager, fieldsV1]));
const withContainers = (containers) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: { template: { spec: { containers } } },
});

async function appliers(path) {
  const client = await served();
  return {
    ...client,
    apply: (manager, config, more = "") =>
      client.call("PATCH", `${path}?fieldManager=${manager}${more}`, config, APPLY),
  };
}

test("another value is a conflict, the same value is shared, and force takes a field over", async () => {
  const { apply } = await appliers(`${MAPS}/settings`);
  expect((await apply("ann", settings({ color: "red", size: "big" }))).code).toBe(201);
  expect((await apply("bob", settings({ color: "blue" }))).body).toMatchObject({
    code: 409,
    message: 'Apply failed with 1 conflict: conflict with "ann": .data.color',
    details: { causes: [{ reason: "FieldManagerConflict", field: ".data.color" }] },
  });
  expect(owners((await apply("bob", settings({ color: "blue", size: "big" }), "&force=true")).body)).toEqual({
    ann: { "f:data": { "f:size": {} } },
    bob: { "f:data": { "f:color": {}, "f:size": {} } },
  });
});

test("an apply that changes nothing is not written, however much later it comes", async () => {
  const { apply, server } = await appliers(WEB);
  const config = deployment("web", 0, {
    containers: [{ name: "app", image: "app:1", env: [{ name: "A", value: "" }], resources: { limits: { cpu: 0.5 } } }],
  });
  await apply("ci", config);
  const first = await apply("ci", config);
  await new Promise((resolve) => setTimeout(resolve, 1100));
  server.runner.tick();
  expect((await apply("ci", config)).body.metadata).toEqual(first.body.metadata);
});

test("list items merge by key, keep their places, and leave with their manager", async () => {
  const { apply } = await appliers(WEB);
  const env = (...names) => [{ name: "app", image: "app:1", env: names.map((name) => ({ name })) }];
  const names = ({ body }) => body.spec.template.spec.containers[0].env.map(({ name }) => name).join("");
  await apply("ci", deployment("web", 0, { containers: env("A", "B", "C") }));
  expect(names(await apply("mesh", withContainers(env("X", "B", "Y"))))).toBe("AXBCY");
  expect(names(await apply("ci", deployment("web", 0, { containers: env("A") })))).toBe("AXBY");
});

test("an ordinary write owns what it sets, defaults included, and takes what it changes", async () => {
  const { apply, call } = await appliers(WEB);
  const created = await call("POST", `${WEB.slice(0, -4)}?fieldManager=maker`, deployment("web", 0));
  expect(owners(created.body).maker["f:spec"]).toMatchObject({ "f:replicas": {}, "f:revisionHistoryLimit": {} });
  await call("PATCH", `${WEB}/scale?fieldManager=scaler`, { spec: { replicas: 1 } });
  expect((await apply("ci", deployment("web", 2))).body.message).toBe(
    'Apply failed with 1 conflict: conflict with "scaler" with subresource "scale" using apps/v1: .spec.replicas',
  );
});

test("an object that was never tracked is not silently overwritten", async () => {
  const { apply, cluster } = await appliers(`${MAPS}/settings`);
  put(cluster, settings({ color: "red" }));
  expect((await apply("ci", settings({ color: "blue" }))).body.message).toContain('"before-first-apply"');
});

test.each([
  [[{ name: "a", imagee: "a" }], '.containers[name="a"].imagee: field not declared in schema'],
  [[{ name: "a" }, { name: "a" }], '.containers: duplicate entries for key [name="a"]'],
  [[{ name: "a", args: [1] }], ".args[0]: expected string"],
  [[{ name: "a", resources: { limits: { cpu: "lots" } } }], "quantities must match the regular expression"],
])("a configuration that cannot be merged is refused: %j", async (containers, message) => {
  const { apply } = await appliers(WEB);
  expect((await apply("ci", withContainers(containers))).body.message).toContain(message);
});

test("after any forced applies, the keys that are there are those that someone owns", () => {
  const kind = testCluster({ nodes: 0 }).api.catalog.of(ConfigMaps);
  const now = "2026-01-01T00:00:00Z";
  const data = fc.dictionary(fc.constantFrom("a", "b", "constructor", "__proto__"), fc.constantFrom("1", "2"));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom("ann", "bob", "cy"), data), { minLength: 1 }), (steps) => {
      let live = applyPatch(kind, undefined, settings({}), { manager: "ann", now, force: true });
      for (const [manager, stated] of steps) {
        live = applyPatch(kind, live, settings(stated), { manager, now, force: true });
        const owned = Object.values(owners(live)).flatMap((fields) => Object.keys(fields["f:data"]));
        expect(new Set(Object.keys(live.data ?? {}).map((key) => `f:${key}`))).toEqual(
          new Set(owned.filter((step) => step !== ".")),
        );
        expect(Object.entries(live.data ?? {})).toEqual(expect.arrayContaining(Object.entries(stated)));
      }
    }),
  );
});
