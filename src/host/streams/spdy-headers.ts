import { constants, createInflate, deflateRawSync, type Inflate } from "node:zlib";
import { ignore } from "../traffic/flows.ts";

const MOST_HEADER_BYTES = 65_536;

// The compression dictionary that the SPDY/3 specification fixes: words behind their lengths, then plain text.
const WORDS =
  "options|head|post|put|delete|trace|accept|accept-charset|accept-encoding|accept-language|accept-ranges|age|allow|" +
  "authorization|cache-control|connection|content-base|content-encoding|content-language|content-length|" +
  "content-location|content-md5|content-range|content-type|date|etag|expect|expires|from|host|if-match|" +
  "if-modified-since|if-none-match|if-range|if-unmodified-since|last-modified|location|max-forwards|pragma|" +
  "proxy-authenticate|proxy-authorization|range|referer|retry-after|server|te|trailer|transfer-encoding|upgrade|" +
  "user-agent|vary|via|warning|www-authenticate|method|get|status|200 OK|version|HTTP/1.1|url|public|set-cookie|" +
  "keep-alive|origin";
const TEXT =
  "100101201202205206300302303304305306307402405406407408409410411412413414415416417502504505" +
  "203 Non-Authoritative Information204 No Content301 Moved Permanently400 Bad Request401 Unauthorized" +
  "403 Forbidden404 Not Found500 Internal Server Error501 Not Implemented503 Service Unavailable" +
  "Jan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec 00:00:00 Mon, Tue, Wed, Thu, Fri, Sat, Sun, GMT" +
  "chunked,text/html,image/png,image/jpg,image/gif,application/xml,application/xhtml+xml,text/plain," +
  "text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8charset=iso-8859-1,utf-,*,enq=0.";
const DICTIONARY = Buffer.from(
  WORDS.split("|")
    .map((word) => `\0\0\0${String.fromCharCode(word.length)}${word}`)
    .join("") + TEXT,
);

const ZLIB_PREAMBLE = Buffer.of(0x78, 0x01);
const NO_HEADERS = deflateRawSync(Buffer.alloc(4), { finishFlush: constants.Z_SYNC_FLUSH });

/** All the header blocks of one connection, in each direction, are one zlib stream. */
export class HeaderBlocks {
  readonly #inflate: Inflate = createInflate({ dictionary: DICTIONARY, flush: constants.Z_SYNC_FLUSH });
  #inflated: Buffer = Buffer.alloc(0);
  #hasWritten = false;

  constructor() {
    this.#inflate.on("error", ignore).on("data", (chunk: Buffer) => {
      this.#inflated = Buffer.concat([this.#inflated, chunk]);
      if (this.#inflated.length > MOST_HEADER_BYTES) this.#inflate.destroy(new Error("the headers are too long"));
    });
  }

  /** Blocks must be read one at a time, in order. */
  async read(block: Buffer): Promise<Map<string, string>> {
    await new Promise<void>((resolve, reject) => {
      this.#inflate.once("error", reject).write(block, () => {
        this.#inflate.off("error", reject);
        // The output is handed over in a later tick.
        setImmediate(resolve);
      });
    });
    const bytes = this.#inflated;
    this.#inflated = Buffer.alloc(0);
    let at = 4;
    const next = (): string => {
      const start = at + 4;
      at = start + bytes.readUInt32BE(at);
      return bytes.toString("utf8", start, at);
    };
    const headers = new Map<string, string>();
    for (let left = bytes.readUInt32BE(0); left > 0; left--) headers.set(next().toLowerCase(), next());
    return headers;
  }

  /** The next block to send. It holds no headers, as port forwarding needs none. */
  empty(): Buffer {
    const block = this.#hasWritten ? NO_HEADERS : Buffer.concat([ZLIB_PREAMBLE, NO_HEADERS]);
    this.#hasWritten = true;
    return block;
  }
}
