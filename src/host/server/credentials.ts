// A certificate library takes longer to load than all the rest of the start, so the two fixed certificates that a
// cluster needs are spelled out here in DER (RFC 5280). The keys and signatures are node:crypto's.
import { generateKeyPairSync, type KeyObject, randomBytes, sign } from "node:crypto";
import { HOUR } from "../../base/clock.ts";

/** All are PEM, but the token. */
export interface Credentials {
  readonly authority: string;
  readonly certificate: string;
  readonly key: string;
  /** The administrator's. */
  readonly token: string;
}

const LIFETIME = 10 * 365 * 24 * HOUR;
const LOOPBACK = Buffer.from([127, 0, 0, 1]);
const HOST_NAMES = ["localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc"];

const OID = {
  ecdsaWithSha256: "2a8648ce3d040302",
  commonName: "550403",
  subjectKeyId: "551d0e",
  keyUsage: "551d0f",
  subjectAltName: "551d11",
  basicConstraints: "551d13",
  authorityKeyId: "551d23",
  extendedKeyUsage: "551d25",
  serverAuth: "2b06010505070301",
} as const;

function der(tag: number, ...parts: readonly Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts: readonly Uint8Array[]): Buffer => der(0x30, ...parts);
const oid = (name: keyof typeof OID): Buffer => der(0x06, Buffer.from(OID[name], "hex"));
const integer = (...bytes: readonly number[]): Buffer => der(0x02, Buffer.from(bytes));
const bits = (unused: number, bytes: Iterable<number>): Buffer => der(0x03, Buffer.from([unused, ...bytes]));
const octets = (content: Uint8Array): Buffer => der(0x04, content);
const yes = (): Buffer => der(0x01, Buffer.from([0xff]));
const nameOf = (text: string): Buffer => sequence(der(0x31, sequence(oid("commonName"), der(0x0c, Buffer.from(text)))));
const extension = (name: keyof typeof OID, value: Buffer): Buffer => sequence(oid(name), octets(value));
const critical = (name: keyof typeof OID, value: Buffer): Buffer => sequence(oid(name), yes(), octets(value));

/** Years before 2050 must be written with two digits. */
function time(ms: number): Buffer {
  const digits = new Date(ms).toISOString().replace(/[-:T]|\.\d+/g, "");
  return digits < "2050" ? der(0x17, Buffer.from(digits.slice(2))) : der(0x18, Buffer.from(digits));
}

interface Party {
  readonly name: string;
  readonly publicKey: KeyObject;
  readonly privateKey: KeyObject;
}

function issue(subject: Party, issuer: Party, extensions: readonly Buffer[]): string {
  const algorithm = sequence(oid("ecdsaWithSha256"));
  const signed = sequence(
    der(0xa0, integer(2)),
    integer(1, ...randomBytes(15)),
    algorithm,
    nameOf(issuer.name),
    sequence(time(Date.now() - HOUR), time(Date.now() + LIFETIME)),
    nameOf(subject.name),
    subject.publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(...extensions)),
  );
  const base64 = sequence(signed, algorithm, bits(0, sign("sha256", signed, issuer.privateKey))).toString("base64");
  return `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
}

/** New for each cluster. The authority's key signs once and is forgotten, so trusting it trusts this server alone. */
export function makeCredentials(): Credentials {
  const party = (name: string): Party => ({ name, ...generateKeyPairSync("ec", { namedCurve: "P-256" }) });
  const [authority, server, keyId] = [party("berth-ca"), party("berth"), randomBytes(20)];
  const names = [der(0x87, LOOPBACK), ...HOST_NAMES.map((name) => der(0x82, Buffer.from(name)))];
  const [signsCertificates, signsHandshakes] = [bits(2, [0x04]), bits(7, [0x80])];
  return {
    authority: issue(authority, authority, [
      critical("basicConstraints", sequence(yes())),
      critical("keyUsage", signsCertificates),
      extension("subjectKeyId", octets(keyId)),
    ]),
    certificate: issue(server, authority, [
      critical("keyUsage", signsHandshakes),
      extension("extendedKeyUsage", sequence(oid("serverAuth"))),
      extension("subjectAltName", sequence(...names)),
      extension("authorityKeyId", sequence(der(0x80, keyId))),
    ]),
    key: server.privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
    token: randomBytes(32).toString("base64url"),
  };
}
