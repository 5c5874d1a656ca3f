import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DecodeError, decode } from "../api/decode.ts";
import { Deployments, Leases, Secrets } from "../api/generated/resources.ts";
import { readProtobuf } from "./protobuf.ts";

/** Numbers and values in turn. A list is a message. */
function encode(fields) {
  const writer = new BinaryWriter();
  for (let at = 0; at < fields.length; at += 2) {
    const value = fields[at + 1];
    if (typeof value === "number") writer.tag(fields[at], WireType.Varint).int64(value);
    else
      writer.tag(fields[at], WireType.LengthDelimited).bytes(Array.isArray(value) ? encode(value) : Buffer.from(value));
  }
  return writer.finish();
}
const wrapped = (fields) => Buffer.concat([Buffer.from("k8s\0"), encode([1, [1, "v1", 2, "Thing"], 2, fields])]);
const read = (resource, bytes) => decode(resource.schema, readProtobuf(bytes, resource.schema)).value;

const probe = [1, [3, [1, [1, 1, 2, 0, 3, "http"]]], 4, 0];
const container = [1, "app", 2, "", 8, [1, [1, "cpu", 2, [1, "0.5"]]], 10, probe];
const podSpec = [1, [1, "scratch", 2, [2, []]], 2, container, 14, [4, 7, 4, -1]];
const DEPLOYMENT = wrapped([1, [1, "web", 8, [], 11, [1, "__proto__", 2, "a"]], 2, [1, 0, 3, [2, podSpec]], 99, "new"]);

test("reads inlined structs, maps and special types, and keeps only the zeros that mean something", () => {
  const { kind, metadata, spec } = read(Deployments, DEPLOYMENT);
  expect([kind, JSON.stringify(metadata), spec.replicas]).toEqual([
    "Thing",
    '{"name":"web","labels":{"__proto__":"a"}}',
    0,
  ]);
  expect(spec.template.spec).toEqual({
    volumes: [{ name: "scratch", emptyDir: {} }],
    containers: [
      { name: "app", resources: { limits: { cpu: "500m" } }, livenessProbe: { tcpSocket: { port: "http" } } },
    ],
    securityContext: { supplementalGroups: [7, -1] },
  });
});

test("reads bytes and microseconds", () => {
  expect(read(Secrets, wrapped([2, [1, "k", 2, "ann"]])).data).toEqual({ k: "YW5u" });
  expect(read(Leases, wrapped([2, [4, [1, 60, 2, 5000]]])).spec.renewTime).toBe("1970-01-01T00:01:00.000005Z");
});

test("damaged bytes are refused, or give JSON that decoding can judge", () => {
  const damage = fc.array(fc.tuple(fc.nat(DEPLOYMENT.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.property(damage, (changes) => {
    const bytes = Buffer.from(DEPLOYMENT);
    for (const [at, byte] of changes) bytes[at] = byte;
    let json: unknown;
    try {
      json = readProtobuf(bytes, Deployments.schema);
      decode(Deployments.schema, json);
    } catch (error) {
      if (json) expect(error).toBeInstanceOf(DecodeError);
      else expect(error).not.toBeInstanceOf(TypeError);
    }
  });
  fc.assert(property, { numRuns: 3000 });
});
