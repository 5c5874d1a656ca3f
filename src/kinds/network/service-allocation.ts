// Addresses and node ports. What is taken is read from indexes of the Services, so there is no state to keep in step.
import { parseAddress } from "../../api/addresses.ts";
import { Services } from "../../api/generated/resources.ts";
import type { Service, ServicePort, ServiceSpec } from "../../api/generated/types.ts";
import { index } from "../../store/indexes.ts";
import type { Index } from "../../store/table.ts";
import { amend } from "../amend.ts";
import type { Field } from "../field.ts";
import type { World } from "../kind.ts";
import { hasNodePorts, needsHealthCheck } from "./service-types.ts";

/** Numbers to hand out. The first few are left for those who ask for one by name, until the others run out. */
interface Pool {
  readonly size: number;
  readonly reserved: number;
  readonly holders: Index<Service>;
  keyAt(offset: number): string;
}

const FIRST_NODE_PORT = 30_000;
const LAST_NODE_PORT = 32_767;

const portsHeldBy = ({ ports = [], healthCheckNodePort }: ServiceSpec): string[] =>
  [...ports.map(({ nodePort }) => nodePort), healthCheckNodePort].flatMap((port) => (port ? [`${port}`] : []));

const ADDRESSES: Pool = {
  size: 2 ** 16 - 2,
  reserved: 256,
  holders: index(Services, ({ spec }) => spec.clusterIP),
  keyAt: (offset) => `10.96.${(offset + 1) >> 8}.${(offset + 1) & 255}`,
};

const NODE_PORTS: Pool = {
  size: LAST_NODE_PORT - FIRST_NODE_PORT + 1,
  reserved: 86,
  holders: index(Services, ({ spec }) => portsHeldBy(spec)),
  keyAt: (offset) => `${FIRST_NODE_PORT + offset}`,
};

function pickFree({ size, reserved, holders, keyAt }: Pool, { store, random }: World, avoided?: Set<string>) {
  const open = size - reserved;
  const start = random.below(open);
  for (let tried = 0; tried < size; tried++) {
    const key = keyAt(tried < open ? reserved + ((start + tried) % open) : tried - open);
    if (store.countAt(holders, key) === 0 && !avoided?.has(key)) return key;
  }
  return undefined;
}

function whyNotAddress(ip: string, { store }: World): string | undefined {
  const [a, b, c = 0, d = 0] = parseAddress(ip)?.bytes ?? [];
  if (a !== 10 || b !== 96 || c + d === 0 || c + d === 510)
    return "the provided network does not match the current range";
  return store.countAt(ADDRESSES.holders, ip) > 0 ? "provided IP is already allocated" : undefined;
}

export function withClusterIp(field: Field<ServiceSpec>, old: ServiceSpec | undefined, world: World): ServiceSpec {
  const spec = field.value;
  if (spec.type === "ExternalName" || spec.clusterIP === "None" || old?.clusterIP) return spec;
  if (spec.clusterIP) {
    const why = whyNotAddress(spec.clusterIP, world);
    if (why) field.at("clusterIPs").invalid(`failed to allocate IP ${spec.clusterIP}: ${why}`);
    return spec;
  }
  const clusterIP = pickFree(ADDRESSES, world);
  if (clusterIP) return { ...spec, clusterIP, clusterIPs: [clusterIP] };
  field.at("clusterIPs").report("InternalError", undefined, "failed to allocate a serviceIP: range is full");
  return spec;
}

/** Makes the function that takes the node port in a field, or chooses one for an empty field. */
function nodePortTaker(
  spec: ServiceSpec,
  old: ServiceSpec | undefined,
  world: World,
): (wanted: Field<number | undefined>) => number {
  const own = portsHeldBy(old ?? {});
  const named = new Set(portsHeldBy(spec));
  const taken = new Set<string>();
  return (wanted) => {
    const port = wanted.value ?? Number(pickFree(NODE_PORTS, world, named) ?? 0);
    const key = `${port}`;
    if (own.includes(key) || wanted.errors.length > 0) return port;
    if (port === 0) wanted.report("InternalError", undefined, "failed to allocate a nodePort: range is full");
    else if (port < FIRST_NODE_PORT || port > LAST_NODE_PORT) {
      const range = `The range of valid ports is ${FIRST_NODE_PORT}-${LAST_NODE_PORT}`;
      wanted.invalid(`provided port is not in the valid range. ${range}`);
    } else if (taken.has(key) || world.store.countAt(NODE_PORTS.holders, key) > 0) {
      wanted.invalid("provided port is already allocated");
    }
    taken.add(key);
    named.add(key);
    return port;
  };
}

/** Takes the node ports that a Service names, and chooses the others. It stops at the first that cannot be had. */
export function withNodePorts(field: Field<ServiceSpec>, old: ServiceSpec | undefined, world: World): ServiceSpec {
  const spec = field.value;
  if (!hasNodePorts(spec)) return spec;
  const take = nodePortTaker(spec, old, world);
  // The ports of one number, one for each protocol, share a node port.
  const shared = new Map<number, number | undefined>();
  const choosesPorts = spec.type === "NodePort" || spec.allocateLoadBalancerNodePorts;
  const allocated = (port: ServicePort, at: number): ServicePort => {
    if ((!port.nodePort && !choosesPorts) || field.errors.length > 0) return port;
    const twin = shared.get(port.port);
    if (twin && (port.nodePort ?? twin) === twin) return amend(port, { nodePort: twin });
    const wanted = port.nodePort ?? spec.ports?.find((other) => other.port === port.port && other.nodePort)?.nodePort;
    const nodePort = take(field.at("ports").child(at, port).child("nodePort", wanted));
    shared.set(port.port, twin ?? nodePort);
    return amend(port, { nodePort });
  };
  return amend(spec, {
    ports: spec.ports?.map(allocated),
    healthCheckNodePort:
      needsHealthCheck(spec) && !old?.healthCheckNodePort
        ? take(field.at("healthCheckNodePort"))
        : spec.healthCheckNodePort,
  });
}
