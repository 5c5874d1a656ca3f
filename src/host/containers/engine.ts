import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { UserError } from "../../base/user-error.ts";
import { EngineClient } from "./engine-client.ts";

export type EngineName = "podman" | "docker";

/** Podman's service ends by itself when it has had no client for this long, as happens when Berth is killed. */
const SERVICE_IDLE_SECONDS = 15;
const SERVICE_START_MS = 30_000;
const POLL_MS = 20;

export interface Engine {
  readonly name: EngineName;
  readonly client: EngineClient;
  /** Whether containers run on this machine's own kernel, and not in a virtual machine. */
  readonly isLocal: boolean;
  close(): Promise<void>;
}

/** `folder` is private, and takes the socket of a podman service of the cluster's own. */
export async function reachEngine(name: EngineName, folder: string): Promise<Engine> {
  const isLocal = process.platform === "linux";
  try {
    const { socket, close } =
      name === "podman" && isLocal
        ? await startPodmanService(folder)
        : { socket: await socketOf(name), close: async () => {} };
    // Each engine speaks its own latest version, and newer ones refuse old versions.
    const { ApiVersion } = await new EngineClient(socket, "").call<{ ApiVersion: string }>("GET", "/version");
    return { name, client: new EngineClient(socket, `/v${ApiVersion}`), isLocal, close };
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    const why =
      code === "ENOENT" && syscall?.startsWith("spawn") ? "it is not installed, or not on the PATH" : message.trim();
    throw new UserError(`--runtime ${name} cannot reach ${name}: ${why}`);
  }
}

async function socketOf(name: EngineName): Promise<string> {
  const question =
    name === "docker"
      ? ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]
      : ["machine", "inspect", "--format", "{{.ConnectionInfo.PodmanSocket.Path}}"];
  const address = (await promisify(execFile)(name, question)).stdout.trim();
  const socket = address.replace(/^(unix|npipe):\/\//, "");
  if (socket.includes("://")) throw new Error(`it is at ${address}, and Berth needs an engine on this machine`);
  return socket;
}

async function startPodmanService(folder: string): Promise<{ socket: string; close(): Promise<void> }> {
  const socket = join(folder, "podman.sock");
  // In a process group of its own, so that it outlives Ctrl-C and can remove the containers.
  const service = spawn("podman", ["system", "service", `--time=${SERVICE_IDLE_SECONDS}`, `unix://${socket}`], {
    cwd: folder,
    detached: true,
    stdio: ["ignore", "ignore", "pipe"],
  });
  await once(service, "spawn");
  let complaint = "";
  service.stderr.on("data", (chunk) => (complaint = `${chunk}`));
  const exited = once(service, "exit");
  const close = async (): Promise<void> => {
    service.kill();
    await exited;
    service.stderr.destroy();
  };
  const answers = (): Promise<unknown> =>
    new EngineClient(socket, "").open("GET", "/_ping").then(text, () => undefined);
  for (let waited = 0; !(await answers()); waited += POLL_MS) {
    if (service.exitCode === null && waited < SERVICE_START_MS) await sleep(POLL_MS);
    else await close().then(() => Promise.reject(new Error(complaint || "its service does not answer")));
  }
  return { socket, close };
}
