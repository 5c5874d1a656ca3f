// Takes the default roles and bindings from the real cluster that KUBECONFIG names: `npx tsx scripts/rbac/extract.ts`.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import type { KubeObject } from "../../src/api/object.ts";

const OUTPUT = "src/host/auth/generated/default-roles.json";
const BOOTSTRAPPED = "labelSelector=kubernetes.io/bootstrapping=rbac-defaults";

const sections = ["clusterroles", "clusterrolebindings", "roles", "rolebindings"].map((plural) => {
  const path = `/apis/rbac.authorization.k8s.io/v1/${plural}?${BOOTSTRAPPED}`;
  const { items }: { items: KubeObject[] } = JSON.parse(
    execFileSync("kubectl", ["get", "--raw", path], { encoding: "utf8" }),
  );
  const lines = items.map(({ metadata: { name, namespace, labels, annotations }, ...rest }) =>
    JSON.stringify({ metadata: { name, namespace, labels, annotations }, ...rest }, (_, value) => value ?? undefined),
  );
  return `"${plural}":[\n${lines.join(",\n")}\n]`;
});
writeFileSync(OUTPUT, `{${sections.join(",\n")}}\n`);
