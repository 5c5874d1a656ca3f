// What can be done with a container that exists.
import type { Socket } from "node:net";
import { PassThrough, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/clock.ts";
import { ignore } from "../traffic/flows.ts";
import type { ExecRequest, Execution, LogRequest } from "../traffic/pod-host.ts";
import { type EngineClient, framesIn, splitOutput, unlessGone } from "./engine-client.ts";

/** The engine ends a session on these keys, and cannot be told to have none. Its default, Ctrl-P, is in daily use. */
const UNLIKELY_KEYS = "ctrl-^,ctrl-_,ctrl-^,ctrl-_,ctrl-^,ctrl-_";
const MOST_OUTPUT_KEPT = 10_240;
const EXIT_POLL_MS = 20;

export async function execute(
  client: EngineClient,
  id: string,
  { command, stdin, tty }: Omit<ExecRequest, "container">,
): Promise<Execution> {
  const body = {
    Cmd: command,
    Tty: tty,
    AttachStdin: stdin,
    AttachStdout: true,
    AttachStderr: true,
    DetachKeys: UNLIKELY_KEYS,
  };
  const { Id } = await client.call<{ Id: string }>("POST", `/containers/${id}/exec`, { body });
  const socket = await client.hijack(`/exec/${Id}/start`, { body: { Detach: false, Tty: tty } });
  return sessionOn(socket, tty, client, `/exec/${Id}`, async () => {
    for (;;) {
      const { Running, ExitCode } = await client.call<{ Running: boolean; ExitCode: number }>(
        "GET",
        `/exec/${Id}/json`,
      );
      if (!Running) return ExitCode;
      await sleep(EXIT_POLL_MS);
    }
  });
}

/** Joins a container's own process. How that ends is told in the pod's status, and not here. */
export async function attach(
  client: EngineClient,
  id: string,
  stdin: boolean,
  hasTerminal: boolean,
): Promise<Execution> {
  const query = { stream: true, stdin, stdout: true, stderr: true, detachKeys: UNLIKELY_KEYS };
  const socket = await client.hijack(`/containers/${id}/attach`, { query });
  return sessionOn(socket, hasTerminal, client, `/containers/${id}`, async () => 0);
}

function sessionOn(
  socket: Socket,
  tty: boolean,
  client: EngineClient,
  path: string,
  exitCode: () => Promise<number>,
): Execution {
  const hangUp = (): void => void socket.destroy();
  const ended = finished(socket, { writable: false }).then(hangUp);
  return {
    ...(tty ? { stdout: socket.pipe(new PassThrough()), stderr: Readable.from([]) } : splitOutput(socket)),
    stdin: socket,
    resize: (w, h) => void client.call("POST", `${path}/resize`, { query: { w, h } }).catch(ignore),
    exited: ended.then(exitCode),
    hangUp,
  };
}

/** Runs a command to its end. When it fails, this throws what it printed. */
export async function runIn(
  client: EngineClient,
  id: string,
  command: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const { stdout, stderr, exited, hangUp } = await execute(client, id, { command, stdin: false, tty: false });
  let printed = "";
  for (const output of [stdout, stderr])
    output.on("data", (chunk) => (printed = `${printed}${chunk}`.slice(0, MOST_OUTPUT_KEPT)));
  if (signal?.aborted) hangUp();
  signal?.addEventListener("abort", hangUp);
  if ((await exited.finally(() => signal?.removeEventListener("abort", hangUp))) !== 0) throw new Error(printed.trim());
}

export async function logOf(
  client: EngineClient,
  id: string,
  hasTerminal: boolean,
  request: LogRequest,
): Promise<Readable> {
  const { follow, timestamps, tailLines = "all", maxAge } = request;
  const since = maxAge === undefined ? 0 : Math.max(0, Math.floor((Date.now() - maxAge) / SECOND));
  const query = { stdout: true, stderr: true, follow, timestamps, tail: tailLines, ...(since > 0 && { since }) };
  const response = await client.open("GET", `/containers/${id}/logs`, { query });
  if (hasTerminal) return response;
  const log = new PassThrough().once("close", () => response.destroy());
  Readable.from(framesIn(response))
    .map(({ bytes }) => bytes)
    .on("error", () => log.end())
    .pipe(log);
  return log;
}

/** A container that has ended already is no failure. */
export async function signal(client: EngineClient, id: string, name: "SIGTERM" | "SIGKILL"): Promise<void> {
  await client.call("POST", `/containers/${id}/kill`, { query: { signal: name } }).catch(ignore);
}

export async function remove(client: EngineClient, id: string): Promise<void> {
  // Podman's forced removal would first wait out a grace period.
  await signal(client, id, "SIGKILL");
  await client.call("DELETE", `/containers/${id}`, { query: { force: true, v: true } }).catch(unlessGone);
}
