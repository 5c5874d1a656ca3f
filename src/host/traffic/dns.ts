import { lookup } from "node:dns/promises";
import {
  type Answer,
  AUTHORITATIVE_ANSWER,
  decode,
  encode,
  type Packet,
  type Question,
  RECURSION_AVAILABLE,
  RECURSION_DESIRED,
  TRUNCATED_RESPONSE,
} from "dns-packet";
import type { Store } from "../../store/store.ts";
import { addressRecord, CLUSTER_DOMAIN, recordsOf } from "./dns-records.ts";
import type { Protocol } from "./pod-host.ts";

const STATUS = { ok: 0, noSuchName: 3, refused: 5 } as const;
const PLAIN_UDP_BYTES = 512;
const LARGEST_UDP_BYTES = 4096;
const LARGEST_TCP_BYTES = 65_535;
const LONGEST_ALIAS_CHAIN = 8;

interface Resolution {
  readonly status: number;
  readonly answers: readonly Answer[];
}

export interface Resolver {
  readonly store: Store;
  /** Whether names outside the cluster are looked up as this machine would. Pods need that; a port on the host does not. */
  readonly looksOutside: boolean;
}

/** The reply to a query. What is not a query gets none. */
export async function answer(message: Buffer, protocol: Protocol, resolver: Resolver): Promise<Buffer | undefined> {
  const query = readQuery(message);
  const question = query?.questions?.[0];
  if (!query || !question) return undefined;
  const { status, answers } = await resolve(question, resolver, LONGEST_ALIAS_CHAIN);
  const flags = AUTHORITATIVE_ANSWER | RECURSION_AVAILABLE | ((query.flags ?? 0) & RECURSION_DESIRED) | status;
  const offered = query.additionals?.find((record) => record.type === "OPT")?.udpPayloadSize ?? PLAIN_UDP_BYTES;
  const room = protocol === "TCP" ? LARGEST_TCP_BYTES : Math.min(offered, LARGEST_UDP_BYTES);
  for (let count = answers.length; ; count >>= 1) {
    const cut = count < answers.length ? TRUNCATED_RESPONSE : 0;
    const reply = encode({
      type: "response",
      id: query.id,
      flags: flags | cut,
      questions: [question],
      answers: answers.slice(0, count),
    });
    if (reply.length <= room || count === 0) return reply;
  }
}

function readQuery(message: Buffer): Packet | undefined {
  try {
    const packet = decode(message);
    return packet.type === "query" ? packet : undefined;
  } catch {
    return undefined;
  }
}

async function resolve({ name, type }: Question, resolver: Resolver, aliasesLeft: number): Promise<Resolution> {
  const isOurs = `.${name.toLowerCase()}`.endsWith(`.${CLUSTER_DOMAIN}`);
  if (!isOurs && !resolver.looksOutside) return { status: STATUS.refused, answers: [] };
  const records = isOurs ? recordsOf(resolver.store, name) : await recordsOutside(name);
  if (!records) return { status: STATUS.noSuchName, answers: [] };
  const [alias] = records;
  if (alias?.type !== "CNAME" || type === "CNAME")
    return { status: STATUS.ok, answers: records.filter((record) => record.type === type) };
  const target = aliasesLeft > 0 ? await resolve({ name: alias.data, type }, resolver, aliasesLeft - 1) : undefined;
  return { status: STATUS.ok, answers: [alias, ...(target?.answers ?? [])] };
}

/** Pods have only IPv4. */
function recordsOutside(name: string): Promise<Answer[] | undefined> {
  return lookup(name, { all: true, family: 4 }).then(
    (found) => found.map(({ address }) => addressRecord(name, address)),
    () => undefined,
  );
}
