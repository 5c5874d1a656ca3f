import type { Container } from "../../../api/generated/types.ts";
import { type Check, contextOffence, named, offence, plural, quoted, sortedSet, unless, when } from "./check.ts";

export const CONFINED_PROFILES: readonly string[] = ["RuntimeDefault", "Localhost"];

const DEFAULT_CAPABILITIES =
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT".split(
    " ",
  );

/** With the minor version from which each is allowed. */
const SAFE_SYSCTLS: ReadonlyMap<string, number> = new Map([
  ["kernel.shm_rmid_forced", 0],
  ["net.ipv4.ip_local_port_range", 0],
  ["net.ipv4.tcp_syncookies", 0],
  ["net.ipv4.ping_group_range", 0],
  ["net.ipv4.ip_unprivileged_port_start", 0],
  ["net.ipv4.ip_local_reserved_ports", 27],
  ["net.ipv4.tcp_keepalive_time", 29],
  ["net.ipv4.tcp_fin_timeout", 29],
  ["net.ipv4.tcp_keepalive_intvl", 29],
  ["net.ipv4.tcp_keepalive_probes", 29],
  ["net.ipv4.tcp_rmem", 32],
  ["net.ipv4.tcp_wmem", 32],
]);

const SELINUX_TYPES = ["container_t", "container_init_t", "container_kvm_t"];
const APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/";

function hostsOfHandlers({ livenessProbe, readinessProbe, startupProbe, lifecycle }: Container): string[] {
  return [livenessProbe, readinessProbe, startupProbe, lifecycle?.postStart, lifecycle?.preStop].flatMap((handler) => [
    ...unless(handler?.httpGet?.host, []),
    ...unless(handler?.tcpSocket?.host, []),
  ]);
}

/** The baseline level forbids the known ways out of a container. In the order of upstream's message. */
export const BASELINE: readonly Check[] = [
  {
    id: "appArmorProfile",
    judge({ spec, annotations }) {
      const { by, values } = contextOffence(spec, (context) =>
        unless(context.appArmorProfile?.type, CONFINED_PROFILES),
      );
      const annotated = Object.entries(annotations)
        .filter(
          ([key, value]) => key.startsWith(APPARMOR_ANNOTATION) && !/^(runtime\/default$|localhost\/|$)/.test(value),
        )
        .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
        .sort();
      const all = [...values, ...annotated];
      const setters = [by, annotated.length > 0 && plural("annotation", annotated)].filter(Boolean).join(" and ");
      return (
        all.length > 0 && [
          plural("forbidden AppArmor profile", all),
          `${setters} must not set AppArmor profile type to ${quoted(all)}`,
        ]
      );
    },
  },
  {
    id: "capabilities_baseline",
    judge({ spec }) {
      const { by, values } = offence(spec, ({ securityContext }) =>
        (securityContext?.capabilities?.add ?? []).filter((each) => !DEFAULT_CAPABILITIES.includes(each)),
      );
      return (
        by !== "" && [
          "non-default capabilities",
          `${by} must not include ${quoted(values)} in securityContext.capabilities.add`,
        ]
      );
    },
  },
  {
    id: "hostNamespaces",
    judge({ spec }) {
      const shared = (["hostNetwork", "hostPID", "hostIPC"] as const).filter((field) => spec[field]);
      return shared.length > 0 && ["host namespaces", shared.map((field) => `${field}=true`).join(", ")];
    },
  },
  {
    id: "hostPathVolumes",
    judge({ spec: { volumes = [] } }) {
      const names = volumes.filter(({ hostPath }) => hostPath).map(({ name }) => name);
      return names.length > 0 && ["hostPath volumes", named("volume", names)];
    },
  },
  {
    id: "hostPorts",
    judge({ spec }) {
      const { by, containers, values } = offence(spec, ({ ports = [] }) =>
        ports.flatMap(({ hostPort }) => (hostPort ? `${hostPort}` : [])),
      );
      return (
        by !== "" && [
          "hostPort",
          `${by} ${containers.length > 1 ? "use" : "uses"} ${plural("hostPort", values)} ${values.join(", ")}`,
        ]
      );
    },
  },
  {
    id: "hostProbesAndHostLifecycle",
    since: 34,
    judge({ spec }) {
      const { containers, values } = offence(spec, hostsOfHandlers);
      const by = `${named("container", sortedSet(containers))} ${containers.length > 1 ? "use" : "uses"}`;
      return containers.length > 0 && ["probe or lifecycle host", `${by} ${named("probe or lifecycle host", values)}`];
    },
  },
  {
    id: "privileged",
    judge({ spec }) {
      const { by } = offence(spec, ({ securityContext }) => when(securityContext?.privileged));
      return by !== "" && ["privileged", `${by} must not set securityContext.privileged=true`];
    },
  },
  {
    id: "procMount",
    judge({ spec }) {
      const { by, values } = offence(spec, ({ securityContext }) => unless(securityContext?.procMount, ["Default"]));
      return by !== "" && ["procMount", `${by} must not set securityContext.procMount to ${quoted(values)}`];
    },
  },
  {
    id: "seLinuxOptions",
    judge({ spec, version }) {
      const allowed = version >= 31 ? [...SELINUX_TYPES, "container_engine_t"] : SELINUX_TYPES;
      const types = contextOffence(spec, ({ seLinuxOptions }) => unless(seLinuxOptions?.type, allowed)).values;
      const { by, values } = contextOffence(spec, ({ seLinuxOptions: options = {} }) => [
        ...unless(options.type, allowed),
        ...(["user", "role"] as const).filter((field) => options[field]),
      ]);
      const fields = ["user", "role"]
        .filter((field) => values.includes(field))
        .map((field) => `${field} may not be set`);
      const faults = types.length > 0 ? [named("type", types), ...fields] : fields;
      return (
        by !== "" && ["seLinuxOptions", `${by} set forbidden securityContext.seLinuxOptions: ${faults.join("; ")}`]
      );
    },
  },
  {
    id: "seccompProfile_baseline",
    since: 19,
    judge({ spec }) {
      const { by, values } = contextOffence(spec, ({ seccompProfile }) =>
        unless(seccompProfile?.type, CONFINED_PROFILES),
      );
      return (
        by !== "" && ["seccompProfile", `${by} must not set securityContext.seccompProfile.type to ${quoted(values)}`]
      );
    },
  },
  {
    id: "sysctls",
    judge({ spec, version }) {
      const names = (spec.securityContext?.sysctls ?? []).map(({ name }) => name);
      const unsafe = names.filter((name) => !((SAFE_SYSCTLS.get(name) ?? Number.NaN) <= version));
      return unsafe.length > 0 && ["forbidden sysctls", unsafe.join(", ")];
    },
  },
  {
    id: "windowsHostProcess",
    judge({ spec }) {
      const { by } = contextOffence(spec, ({ windowsOptions }) => when(windowsOptions?.hostProcess));
      return by !== "" && ["hostProcess", `${by} must not set securityContext.windowsOptions.hostProcess=true`];
    },
  },
];
