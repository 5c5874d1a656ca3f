// As much of a SPDY/3.1 server as Kubernetes' clients use: they open streams, and have no flow control.
import { once } from "node:events";
import { Duplex } from "node:stream";
import { ignore } from "../traffic/flows.ts";
import { FrameCutter } from "../traffic/frames.ts";
import { HeaderBlocks } from "./spdy-headers.ts";

const FRAME = { synStream: 1, synReply: 2, reset: 3, ping: 6, goAway: 7 } as const;
const CONTROL = 0x8003_0000;
const FIN = 1;
const CANCELLED = 5;
const HEAD_BYTES = 8;
const MOST_STREAMS = 4096;
/** One slow stream holds up the others only once it has this much unread. */
const STREAM_BUFFER_BYTES = 2 ** 20;

interface Frame {
  /** A data frame's stream, or CONTROL plus a control frame's type. */
  readonly word: number;
  readonly flags: number;
  readonly body: Buffer;
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [at, value] of values.entries()) bytes.writeUInt32BE(value, 4 * at);
  return bytes;
}

const encode = ({ word, flags, body }: Frame): Buffer =>
  Buffer.concat([words(word, flags * 2 ** 24 + body.length), body]);

async function* framesOf(connection: Duplex): AsyncGenerator<Frame> {
  const cutter = new FrameCutter(HEAD_BYTES, (head) => head.readUIntBE(5, 3));
  for await (const chunk of connection) {
    for (const { head, body } of cutter.cut(chunk))
      yield { word: head.readUInt32BE(0), flags: head.readUInt8(4), body };
  }
}

class SpdyStream extends Duplex {
  readonly #id: number;
  readonly #connection: Duplex;
  #hasFin = false;

  constructor(id: number, connection: Duplex) {
    super({ readableHighWaterMark: STREAM_BUFFER_BYTES });
    this.#id = id;
    this.#connection = connection;
    this.on("error", ignore);
  }

  /** Resolves when there is room for more. */
  async receive({ flags, body }: Frame): Promise<void> {
    if (this.#hasFin) return;
    const hasRoom = body.length === 0 || this.push(body);
    this.#hasFin = (flags & FIN) !== 0;
    if (this.#hasFin) this.push(null);
    else if (!hasRoom && !this.destroyed) await once(this, "room");
  }

  override _read(): void {
    this.emit("room");
  }

  override _write(body: Buffer, _: string, done: (error?: Error | null) => void): void {
    this.#connection.write(encode({ word: this.#id, flags: 0, body }), done);
  }

  override _final(done: (error?: Error | null) => void): void {
    this.#connection.write(encode({ word: this.#id, flags: FIN, body: Buffer.alloc(0) }), done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    const isCutShort = !this.writableFinished || !this.#hasFin;
    if (isCutShort && this.#connection.writable) {
      this.#connection.write(encode({ word: CONTROL + FRAME.reset, flags: 0, body: words(this.#id, CANCELLED) }));
    }
    this.emit("room");
    done(error);
  }
}

/** Accepts streams until the connection ends or breaks the protocol. Then it destroys all of them, and the connection. */
export async function serveSpdy(
  connection: Duplex,
  accept: (stream: Duplex, headers: ReadonlyMap<string, string>) => void,
): Promise<void> {
  const streams = new Map<number, SpdyStream>();
  const blocks = new HeaderBlocks();
  const open = async ({ body }: Frame): Promise<void> => {
    const id = body.readUInt32BE(0);
    const headers = await blocks.read(body.subarray(10));
    if (streams.has(id) || streams.size >= MOST_STREAMS) throw new Error("the stream cannot be opened");
    const stream = new SpdyStream(id, connection).once("close", () => streams.delete(id));
    streams.set(id, stream);
    connection.write(
      encode({ word: CONTROL + FRAME.synReply, flags: 0, body: Buffer.concat([words(id), blocks.empty()]) }),
    );
    accept(stream, headers);
  };
  try {
    for await (const frame of framesOf(connection)) {
      const type = frame.word - CONTROL;
      if (type < 0) await streams.get(frame.word)?.receive(frame);
      else if (type === FRAME.synStream) await open(frame);
      else if (type === FRAME.reset) streams.get(frame.body.readUInt32BE(0))?.destroy();
      else if (type === FRAME.ping) connection.write(encode(frame));
      else if (type === FRAME.goAway) break;
    }
  } catch {
    // There is nobody left to tell.
  }
  connection.destroy();
  for (const stream of streams.values()) stream.destroy();
}
