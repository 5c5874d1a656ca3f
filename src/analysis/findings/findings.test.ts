import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { apart, container, MISTAKES, NODES, node, object, web } from "../../../test/plan/mistakes.ts";
import { planOf, withFix } from "../../../test/plan/planning.ts";
import { deployment, service } from "../../../test/support/cluster.ts";
import { RULES } from "./rules.ts";

describe.each([
  ["by playing the inputs again", {}],
  ["on the final state", { replayBudget: 0 }],
])("with fixes tried %s", (_, options) => {
  test.each(MISTAKES)("$what is one finding of $rule, and its fixes cure it", ({ rule, says, fix, objects }) => {
    const { findings } = planOf(objects, options);
    expect(findings.map((each) => each.rule)).toEqual([rule]);
    const [{ message, fixes, severity }] = findings;
    expect(message).toMatch(says);
    expect(fixes[0]?.summary).toEqual(fix && expect.stringMatching(fix));
    for (const each of fixes) {
      const left = planOf(withFix(objects, each)).findings.filter(
        (other) => other.severity === severity || other.severity === "error",
      );
      expect(left, each.summary).toEqual([]);
    }
  });
});

const zone = (name) => ({ matchExpressions: [{ key: "topology.kubernetes.io/zone", operator: "In", values: [name] }] });
const track = (name) =>
  deployment(
    name,
    1,
    {},
    {
      selector: { matchLabels: { track: name } },
      template: { metadata: { labels: { app: "web", track: name } }, spec: container({ image: `web:${name}` }) },
    },
  );

test.each([
  ["an ExternalName Service", [service("db", { type: "ExternalName", externalName: "db.example.com" })]],
  [
    "hand-written Endpoints",
    [
      web(),
      service("web", { selector: undefined }),
      object("v1", "Endpoints", "web", { subsets: [{ addresses: [{ ip: "10.0.0.1" }] }] }),
    ],
  ],
  ["pods that a custom resource may make", [web(), object("example.com/v1", "Database", "db"), service("db")]],
  ["a canary behind the same Service", [track("stable"), track("canary"), service("web")]],
  [
    "alternative zones in two terms",
    [
      web({
        affinity: {
          nodeAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [zone("a"), zone("c")] },
          },
        },
      }),
    ],
  ],
  ["tolerating everything while no node is cordoned", [web({ tolerations: [{ operator: "Exists" }] })]],
  ["anti-affinity with a node to spare", [node("n3"), web(apart(), 2)]],
  ["anti-affinity with the Recreate strategy", [web(apart(), 2, { strategy: { type: "Recreate" } })]],
  ["a slow rollout", [node("n3"), web(apart(), 2, { minReadySeconds: 300 })]],
  ["a nodeName that breaks no rule", [web({ nodeName: "n1" })]],
  ["a port that no container declares, when none declares any", [web(), service("web")]],
])("%s raises no alarm", (_, objects) => {
  expect(planOf([...NODES, ...objects]).findings).toEqual([]);
});

test("every rule has its page, and every page its rule", () => {
  expect(readdirSync("docs/findings").sort()).toEqual([...RULES.map(({ name }) => `${name}.md`), "README.md"].sort());
});
