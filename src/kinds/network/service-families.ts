// Cluster IPs and their families. The cluster has IPv4 alone.
import { checkIp, type IpFamily, parseAddress } from "../../api/addresses.ts";
import type { ServiceSpec } from "../../api/generated/types.ts";
import { jsonEqual } from "../../base/json.ts";
import { amend } from "../amend.ts";
import type { Field } from "../field.ts";
import { hasClusterIp, isHeadless } from "./service-types.ts";

const POLICIES = ["PreferDualStack", "RequireDualStack", "SingleStack"];

/** Such a Service only names endpoints that someone else lists, of whatever family. */
const isBare = (spec: ServiceSpec): boolean => spec.clusterIP === "None" && !spec.selector;

function checkFamiliesOfAddresses(spec: Field<ServiceSpec>): void {
  const { clusterIPs = [], ipFamilies } = spec.value;
  const families = clusterIPs.map((ip) => parseAddress(ip)?.family);
  if (clusterIPs.length > 1 && new Set(families).size < 2) {
    spec.at("clusterIPs").invalid("may specify no more than one IP for each IP family");
  }
  if (isHeadless(spec.value)) return;
  spec.at("clusterIPs").each((ip, at) => {
    const wanted = ipFamilies?.[at];
    if ((wanted === "IPv4" || wanted === "IPv6") && wanted !== families[at]) {
      ip.invalid(`expected an ${wanted} value as indicated by \`ipFamilies[${at}]\``);
    }
  });
}

export function checkClusterIps(spec: Field<ServiceSpec>): void {
  const { clusterIP, clusterIPs } = spec.value;
  if (!hasClusterIp(spec.value)) return;
  const list = spec.at("clusterIPs");
  if (clusterIP && !clusterIPs) list.missing();
  else if (clusterIP && clusterIPs?.[0] !== clusterIP) list.invalid("first value must match `clusterIP`");
  else if (!clusterIP && clusterIPs) list.invalid("must be empty when `clusterIP` is not specified");
  const seen = new Set();
  spec.at("ipFamilies").each((family) => {
    family.oneOf(["IPv4", "IPv6"]);
    family.unique(seen);
  });
  spec.at("ipFamilyPolicy").oneOf(POLICIES);
  const areAddresses = list.passes(() =>
    list.each((ip, at) => {
      if (at > 0 || ip.value !== "None") ip.is(checkIp);
      else if (!isHeadless(spec.value)) list.invalid("'None' must be the first and only value");
    }),
  );
  if (clusterIPs && clusterIPs.length > 2) list.invalid("may only hold up to 2 values");
  if (areAddresses) checkFamiliesOfAddresses(spec);
}

function checkSingleStack(spec: Field<ServiceSpec>): void {
  const { clusterIPs = [], ipFamilies = [], ipFamilyPolicy } = spec.value;
  const refuse = (what: string): void =>
    spec
      .at("ipFamilyPolicy")
      .invalid(`must be 'RequireDualStack' or 'PreferDualStack' when multiple ${what} are specified`);
  if (ipFamilyPolicy === "SingleStack" && clusterIPs.length === 2) refuse("cluster IPs");
  if (ipFamilyPolicy === "SingleStack" && ipFamilies.length === 2) refuse("IP families");
  spec.at("clusterIPs").each((ip, at) => {
    const isUnserved = at >= ipFamilies.length && parseAddress(ip.value)?.family === "IPv6";
    if (isUnserved) ip.invalid("IPv6 is not configured on this cluster", clusterIPs);
  });
}

function checkServed(spec: Field<ServiceSpec>): void {
  if (spec.value.ipFamilyPolicy === "RequireDualStack") {
    spec.at("ipFamilyPolicy").invalid("this cluster is not configured for dual-stack services");
  }
  spec.at("ipFamilies").each((family) => {
    if (family.value === "IPv6") family.invalid("not configured on this cluster");
  });
}

export function withIpFamilies(given: Field<ServiceSpec>, old: ServiceSpec | undefined): ServiceSpec {
  if (!hasClusterIp(given.value)) return given.value;
  const ipFamilyPolicy =
    given.value.ipFamilyPolicy ?? old?.ipFamilyPolicy ?? (isBare(given.value) ? "RequireDualStack" : "SingleStack");
  const narrowed =
    ipFamilyPolicy === "SingleStack" && old?.ipFamilies && jsonEqual(old.ipFamilies, given.value.ipFamilies);
  const spec = amend(given.value, { ipFamilyPolicy, ...(narrowed && { ipFamilies: old.ipFamilies?.slice(0, 1) }) });
  const field = given.holding(spec);
  if (ipFamilyPolicy !== "SingleStack" && old?.ipFamilies?.length === 2 && spec.ipFamilies?.length === 1) {
    field.at("ipFamilyPolicy").invalid("must be 'SingleStack' to release the secondary IP family");
    return spec;
  }
  if (!field.passes(checkClusterIps) || !field.passes(checkSingleStack)) return spec;
  const [first = "IPv4", second] = spec.ipFamilies ?? [];
  const other: IpFamily = first === "IPv4" ? "IPv6" : "IPv4";
  if (!isBare(spec)) checkServed(field);
  const ipFamilies = second || (isBare(spec) && ipFamilyPolicy !== "SingleStack") ? [first, other] : [first];
  return jsonEqual(ipFamilies, spec.ipFamilies) ? spec : { ...spec, ipFamilies };
}

export function checkClusterIpsKept(spec: Field<ServiceSpec>, old: ServiceSpec): void {
  if (!hasClusterIp(spec.value) || !hasClusterIp(old)) return;
  const checkKept = (key: "clusterIPs" | "ipFamilies"): void =>
    spec.at(key).each((item, at) => {
      const before = old[key]?.[at];
      if (before !== undefined && before !== item.value) item.invalid("may not change once set", spec.value[key]);
    });
  if (!isHeadless(old) || !isHeadless(spec.value)) checkKept("clusterIPs");
  if (!isHeadless(old) && !isHeadless(spec.value)) checkKept("ipFamilies");
}
