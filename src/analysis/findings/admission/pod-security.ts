import { Namespaces } from "../../../api/generated/resources.ts";
import { type JsonPath, valueAt } from "../../../base/json.ts";
import { listed } from "../../../base/wording.ts";
import { containersIn } from "../../fixes/amounts.ts";
import type { Edit } from "../../fixes/edits.ts";
import { type Remedy, remedy } from "../../fixes/remedy.ts";
import { idOf } from "../../plan/object-id.ts";
import { inSpec } from "../../plan/workloads.ts";
import { describedBy, groundsOf, type Mistake } from "../mistakes.ts";
import type { Rule } from "../rule.ts";

const ENFORCE = "pod-security.kubernetes.io/enforce";

/** The setting in a securityContext that passes each check. `ofPod`: it can stand once, for all containers. */
const SETTINGS: ReadonlyMap<string, { readonly field: JsonPath; readonly to: unknown; readonly ofPod?: true }> =
  new Map([
    ["allowPrivilegeEscalation", { field: ["allowPrivilegeEscalation"], to: false }],
    ["capabilities_restricted", { field: ["capabilities"], to: { drop: ["ALL"] } }],
    ["runAsNonRoot", { field: ["runAsNonRoot"], to: true, ofPod: true }],
    ["seccompProfile_restricted", { field: ["seccompProfile"], to: { type: "RuntimeDefault" }, ofPod: true }],
  ]);

/** What to take out of a securityContext or the pod's spec to pass each check. */
const PRIVILEGES: ReadonlyMap<string, readonly JsonPath[]> = new Map([
  ["privileged", [["securityContext", "privileged"]]],
  ["capabilities_baseline", [["securityContext", "capabilities", "add"]]],
  ["seccompProfile_baseline", [["securityContext", "seccompProfile"]]],
  ["runAsUser", [["securityContext", "runAsUser"]]],
  ["hostNamespaces", [["hostNetwork"], ["hostPID"], ["hostIPC"]]],
]);

function complying(mistake: Mistake, checks: readonly string[]): Remedy[] {
  const containers = containersIn(describedBy(mistake)).map(({ path }) => path);
  const isSet = (path: JsonPath): boolean => valueAt(mistake.document.json, path) !== undefined;
  const removals = checks
    .flatMap((check) => PRIVILEGES.get(check) ?? [])
    .flatMap((field) => [inSpec(mistake), ...containers].map((place) => [...place, ...field]))
    .filter(isSet);
  const settings = checks.flatMap((check) => SETTINGS.get(check) ?? []);
  const additions = settings.flatMap(({ field, to, ofPod }): Edit[] => {
    const own = containers.map((place) => [...place, "securityContext", ...field]);
    return (ofPod ? [inSpec(mistake, "securityContext", ...field), ...own.filter(isSet)] : own).map((set) => ({
      set,
      to,
    }));
  });
  const parts = [
    ...(settings.length > 0
      ? [
          `Set ${listed(
            settings.map(({ field }) => `${field[0]}`),
            4,
          )} in the securityContext`,
        ]
      : []),
    ...(removals.length > 0
      ? [
          `Give up ${listed([...new Set(removals.map((path) => path.slice(path.indexOf("securityContext") + 1 || -1).join(".")))])}`,
        ]
      : []),
  ];
  const edits = [...removals.map((remove) => ({ remove })), ...additions];
  return [remedy(removals.length > 0 ? "concession" : "adjustment", parts.join("; "), mistake.object, ...edits)];
}

export const podSecurity: Rule = {
  name: "pod-security",
  severity: "error",
  description: "Pods break the Pod Security Standard that their namespace enforces.",
  ofMistake(mistake) {
    const grounds = groundsOf(mistake, "pod-security");
    if (!grounds) return undefined;
    const { object, namespace: name = "", headline } = mistake;
    return {
      object,
      extent: grounds.failed.length,
      account: () => ({
        path: containersIn(describedBy(mistake))[0]?.path ?? inSpec(mistake),
        headline,
        details: [
          `the namespace ${name} enforces the Pod Security level ${grounds.level}, which the pod violates`,
          ...grounds.failed.map(({ reason, detail }) => `${reason} (${detail})`),
        ],
        remedies: [
          ...complying(
            mistake,
            grounds.failed.map(({ check }) => check),
          ),
          ...[grounds.level.startsWith("restricted") ? "baseline" : "privileged"].map((to) =>
            remedy(
              "sacrifice",
              `Enforce only the level ${to} in the namespace ${name}`,
              idOf(Namespaces.kind, { name }),
              { set: ["metadata", "labels", ENFORCE], to },
            ),
          ),
        ],
      }),
    };
  },
};
