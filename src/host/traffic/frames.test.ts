import fc from "fast-check";
import { expect, test } from "vitest";
import { FrameCutter } from "./frames.ts";

test("frames come out whole however the bytes are cut", () => {
  const property = fc.property(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 40 }), (bodies, size) => {
    const bytes = Buffer.concat(bodies.flatMap((body) => [Buffer.of(body.length), body]));
    const cutter = new FrameCutter(1, (head) => head[0]);
    const found = [];
    for (let at = 0; at < bytes.length; at += size) found.push(...cutter.cut(bytes.subarray(at, at + size)));
    expect(found.map(({ body }) => new Uint8Array(body))).toEqual(bodies);
  });
  fc.assert(property);
});
