import { expect, test } from "vitest";
import { deployment, podsOf, put, testCluster } from "../../../test/support/cluster.ts";
import { Deployments } from "../../api/generated/resources.ts";

function clusterWith(spec, binding = {}, resource = "deployments") {
  const cluster = testCluster({ nodes: 1 });
  const [apiVersion, metadata] = ["admissionregistration.k8s.io/v1", { name: "rule" }];
  const resourceRules = [
    { apiGroups: ["*"], apiVersions: ["v1"], operations: ["CREATE", "UPDATE"], resources: [resource] },
  ];
  put(
    cluster,
    { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec: { matchConstraints: { resourceRules }, ...spec } },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: "rule", validationActions: ["Deny"], ...binding },
    },
  );
  return cluster;
}

const atMostTwo = { validations: [{ expression: "object.spec.replicas <= 2" }] };

test("a policy refuses what breaks it, and only where its binding reaches", () => {
  const cluster = clusterWith(atMostTwo, { matchResources: { objectSelector: { matchLabels: { checked: "yes" } } } });
  const big = deployment("web", 3);
  put(cluster, big);
  expect(() => put(cluster, { ...big, metadata: { ...big.metadata, labels: { checked: "yes" } } })).toThrow(
    `deployments.apps "web" is forbidden: ValidatingAdmissionPolicy 'rule' with binding 'rule' denied request: failed expression: object.spec.replicas <= 2`,
  );
});

test("parameters, variables and the namespace reach the expressions", () => {
  const messageExpression = "'%s allows %d'.format([namespaceObject.metadata.name, variables.most])";
  const cluster = clusterWith(
    {
      paramKind: { apiVersion: "v1", kind: "ConfigMap" },
      variables: [{ name: "most", expression: "int(params.data.most)" }],
      validations: [{ expression: "object.spec.replicas <= variables.most", messageExpression }],
    },
    { paramRef: { name: "limits", parameterNotFoundAction: "Deny" } },
  );
  expect(() => put(cluster, deployment("web", 1))).toThrow("no params found");
  put(cluster, { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "limits" }, data: { most: "1" } });
  expect(() => put(cluster, deployment("web", 2))).toThrow("denied request: default allows 1");
});

test("an expression that fails refuses the write, unless the policy ignores failures", () => {
  const validations = [{ expression: "object.nothing == 1" }];
  expect(() => put(clusterWith({ validations }), deployment("web", 1))).toThrow(
    "resulted in error: no such key: nothing",
  );
  expect(put(clusterWith({ validations, failurePolicy: "Ignore" }), deployment("web", 1)).spec.replicas).toBe(1);
});

test("a binding can warn in place of refusing", () => {
  const warnings = [];
  clusterWith(atMostTwo, { validationActions: ["Warn"] }).api.create(Deployments, deployment("web", 3), {
    warn: (text) => warnings.push(text),
  });
  expect(warnings).toEqual([expect.stringMatching(/^Validation failed for ValidatingAdmissionPolicy 'rule'/)]);
});

test("the pods that controllers make are judged too", () => {
  const cluster = clusterWith({ validations: [{ expression: "object.metadata.labels.app != 'web'" }] }, {}, "pods");
  put(cluster, deployment("web", 1), deployment("api", 1));
  expect([podsOf(cluster, "web").length, podsOf(cluster, "api").length]).toEqual([0, 1]);
});
