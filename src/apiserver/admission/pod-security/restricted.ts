import { BASELINE, CONFINED_PROFILES } from "./baseline.ts";
import { type Check, contextOffence, named, offence, plural, quoted, type Subject, sortedSet, when } from "./check.ts";

const SAFE_VOLUMES =
  "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret".split(" ");

const isWindows = ({ spec, version }: Subject): boolean => version >= 25 && spec.os?.name === "windows";

const seccompBaseline = BASELINE.find(({ id }) => id === "seccompProfile_baseline");

/** What the restricted level adds to the baseline. In the order of upstream's message. */
export const RESTRICTED: readonly Check[] = [
  {
    id: "allowPrivilegeEscalation",
    since: 8,
    judge(subject) {
      const { by } = offence(subject.spec, ({ securityContext }) =>
        when(securityContext?.allowPrivilegeEscalation !== false),
      );
      const detail = `${by} must set securityContext.allowPrivilegeEscalation=false`;
      return by !== "" && !isWindows(subject) && ["allowPrivilegeEscalation != false", detail];
    },
  },
  {
    id: "capabilities_restricted",
    since: 22,
    replaces: "capabilities_baseline",
    judge(subject) {
      const keep = offence(subject.spec, ({ securityContext }) =>
        when(!securityContext?.capabilities?.drop?.includes("ALL")),
      );
      const add = offence(subject.spec, ({ securityContext }) =>
        (securityContext?.capabilities?.add ?? []).filter((each) => each !== "NET_BIND_SERVICE"),
      );
      const details = [
        keep.by && `${keep.by} must set securityContext.capabilities.drop=["ALL"]`,
        add.by && `${add.by} must not include ${quoted(add.values)} in securityContext.capabilities.add`,
      ].filter(Boolean);
      return details.length > 0 && !isWindows(subject) && ["unrestricted capabilities", details.join("; ")];
    },
  },
  {
    id: "restrictedVolumes",
    replaces: "hostPathVolumes",
    judge({ spec: { volumes = [] } }) {
      const typesOf = (volume: object): string[] =>
        Object.keys(volume).filter((field) => !SAFE_VOLUMES.includes(field));
      const names = volumes.filter((volume) => typesOf(volume).length > 0).map(({ name }) => name);
      const types = sortedSet(volumes.flatMap(typesOf));
      const detail = `${named("volume", names)} ${names.length > 1 ? "use" : "uses"} ${plural("restricted volume type", types)} ${quoted(types)}`;
      return names.length > 0 && ["restricted volume types", detail];
    },
  },
  {
    id: "runAsNonRoot",
    judge({ spec }) {
      const reason = "runAsNonRoot != true";
      const explicit = contextOffence(spec, ({ runAsNonRoot }) => when(runAsNonRoot === false)).by;
      if (explicit) return [reason, `${explicit} must not set securityContext.runAsNonRoot=false`];
      const { by } = offence(spec, ({ securityContext }) =>
        when(!(securityContext?.runAsNonRoot ?? spec.securityContext?.runAsNonRoot)),
      );
      return by !== "" && [reason, `pod or ${by} must set securityContext.runAsNonRoot=true`];
    },
  },
  {
    id: "runAsUser",
    since: 23,
    judge({ spec }) {
      const { by } = contextOffence(spec, ({ runAsUser }) => when(runAsUser === 0));
      return by !== "" && ["runAsUser=0", `${by} must not set runAsUser=0`];
    },
  },
  {
    id: "seccompProfile_restricted",
    since: 19,
    replaces: "seccompProfile_baseline",
    judge(subject) {
      if (isWindows(subject)) return false;
      const { spec } = subject;
      const { by } = offence(spec, ({ securityContext }) =>
        when(!(securityContext?.seccompProfile ?? spec.securityContext?.seccompProfile)),
      );
      const types = CONFINED_PROFILES.map((type) => `"${type}"`).join(" or ");
      return (
        seccompBaseline?.judge(subject) ||
        (by !== "" && ["seccompProfile", `pod or ${by} must set securityContext.seccompProfile.type to ${types}`])
      );
    },
  },
];
