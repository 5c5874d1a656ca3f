// What a container reads from outside itself: variables, and the downward API that volumes share with them.
import type * as T from "../../api/generated/types.ts";
import { checkConfigKey, checkDnsSubdomain, checkLabelKey, nameRule, type Syntax } from "../../api/names.ts";
import type { Field } from "../field.ts";

const IDENTITY = ["metadata.name", "metadata.namespace", "metadata.uid"];
const WHOLE_MAPS = ["metadata.annotations", "metadata.labels"];
const OF_VARIABLES = [
  ...IDENTITY,
  "spec.nodeName",
  "spec.serviceAccountName",
  "status.hostIP",
  "status.hostIPs",
  "status.podIP",
  "status.podIPs",
];
export const FIELDS_OF_VOLUMES = [...WHOLE_MAPS, ...IDENTITY];
const KNOWN_FIELDS = [...OF_VARIABLES, ...WHOLE_MAPS, "spec.restartPolicy", "spec.schedulerName", "status.phase"];
const RESOURCES = ["limits", "requests"].flatMap((side) =>
  ["cpu", "ephemeral-storage", "memory"].map((name) => `${side}.${name}`),
);
const BYTE_DIVISORS = ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

const checkVariableName: Syntax = (name) =>
  /^[ -<>-~]*$/.test(name)
    ? []
    : ["a valid environment variable name must consist only of printable ASCII characters other than '='"];

export function checkFieldRef(reference: Field<T.ObjectFieldSelector>, supported: readonly string[]): void {
  const { apiVersion, fieldPath } = reference.value;
  const path = reference.at("fieldPath");
  if (!fieldPath) {
    path.missing();
    return;
  }
  const [, map, key = ""] = /^([^[]+)\['(.*)'\]$/s.exec(fieldPath) ?? [];
  const refuse = (why: string): void => path.invalid(`error converting fieldPath: ${why}`);
  const named = fieldPath === "spec.host" ? "spec.nodeName" : fieldPath;
  if (apiVersion !== "v1") refuse(`unsupported pod version: ${apiVersion}`);
  else if (map && !WHOLE_MAPS.includes(map)) refuse(`field label does not support subscript: ${fieldPath}`);
  else if (map)
    reference.holding(key).is((text) => checkLabelKey(map === "metadata.labels" ? text : text.toLowerCase()));
  else if (!KNOWN_FIELDS.includes(named)) refuse(`field label not supported: ${fieldPath}`);
  else path.holding(named).oneOf(supported);
}

export function checkResourceFieldRef(reference: Field<T.ResourceFieldSelector>, inVolume: boolean): void {
  const { containerName, resource, divisor = "0" } = reference.value;
  const [, name] = /^(?:limits|requests)\.(cpu$|memory$|ephemeral-storage$|hugepages(?=-))/.exec(resource) ?? [];
  if (inVolume && !containerName) reference.at("containerName").missing();
  else if (!name) reference.at("resource").required().oneOf(RESOURCES);
  if (!name || divisor === "0" || (name === "cpu" ? ["1m", "1"] : BYTE_DIVISORS).includes(divisor)) return;
  const values = name === "cpu" ? "1m and 1" : BYTE_DIVISORS.join(", ");
  const of = name === "ephemeral-storage" ? "local ephemeral storage" : name;
  reference.at("divisor").invalid(`only divisor's values ${values} are supported with the ${of} resource`, resource);
}

function checkKeyRef(reference: Field<T.SecretKeySelector>): void {
  reference.at("name").or("").is(checkDnsSubdomain);
  reference.at("key").required().is(checkConfigKey);
}

export function checkVariable(variable: Field<T.EnvVar>): void {
  variable.at("name").required().is(checkVariableName);
  variable.at("valueFrom").ifSet((from) => {
    from.at("fieldRef").ifSet((reference) => checkFieldRef(reference, OF_VARIABLES));
    from.at("resourceFieldRef").ifSet((reference) => checkResourceFieldRef(reference, false));
    from.at("configMapKeyRef").ifSet(checkKeyRef);
    from.at("secretKeyRef").ifSet(checkKeyRef);
    const sources = Object.values(from.value).filter(Boolean).length;
    if (sources === 0)
      from.invalid("must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`", "");
    else if (variable.value.value) from.invalid("may not be specified when `value` is not empty", "");
    else if (sources > 1) from.invalid("may not have more than one field specified at a time", "");
  });
}

const checkSourceName = nameRule(checkDnsSubdomain);

export function checkVariableSources(sources: Field<readonly T.EnvFromSource[] | undefined>): void {
  sources.each((source) => {
    const { configMapRef, secretRef } = source.value;
    source.at("prefix").is(checkVariableName);
    for (const key of ["configMapRef", "secretRef"] as const) {
      source.at(key).ifSet((reference) =>
        reference
          .at("name")
          .required()
          .is((name) => checkSourceName(name, true)),
      );
    }
    if (!configMapRef && !secretRef) sources.invalid("must specify one of: `configMapRef` or `secretRef`", "");
    if (configMapRef && secretRef) sources.invalid("may not have more than one field specified at a time", "");
  });
}
