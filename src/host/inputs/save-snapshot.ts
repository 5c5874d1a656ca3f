import { createWriteStream, statSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { PassThrough, type Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGzip, gunzipSync } from "node:zlib";
import { UserError } from "../../base/user-error.ts";
import { HEADER } from "./snapshot-file.ts";

/** Writes a snapshot's text, compressed if the name ends in `.gz`. An older snapshot stays whole until the new one is. */
export async function saveSnapshot(text: Readable, file: string): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  const packer = file.endsWith(".gz") ? createGzip() : new PassThrough();
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    // A pipe or a device cannot be replaced.
    if (existing && !existing.isFile()) return await pipeline(text, packer, createWriteStream(file));
    if (existing?.size && !(await isSnapshot(file))) throw new Error("it exists and is not a snapshot");
    await pipeline(text, packer, createWriteStream(partial, { mode: 0o600, flush: true }));
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true });
    throw new UserError(`${file} was not written: ${(error as Error).message.split(",")[0]}`);
  }
}

async function isSnapshot(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read().finally(() => handle.close());
  const start = buffer.subarray(0, bytesRead);
  return (file.endsWith(".gz") ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start).includes(
    `"${HEADER}"`,
  );
}
