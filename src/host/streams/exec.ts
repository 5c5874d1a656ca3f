// Each message of an exec's WebSocket begins with the number of its channel.
import type { Duplex, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { badRequest } from "../../api/errors.ts";
import type { Pod, Status } from "../../api/generated/types.ts";
import { isSet } from "../../apiserver/request-info.ts";
import type { Exchange, Outcome } from "../server/exchange.ts";
import type { Execution, PodHost } from "../traffic/pod-host.ts";
import { checkReachable, chosenContainer } from "./target.ts";
import { offerWebSocket } from "./websocket.ts";

type Ending = Omit<Status, "metadata">;

const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, outcome: 3, resize: 4, close: 255 } as const;

export function serveExec(exchange: Exchange, pod: Pod, host: PodHost): Outcome {
  const { query } = exchange;
  const container = chosenContainer(exchange, pod);
  checkReachable(exchange, pod);
  const accept = offerWebSocket(exchange, ["v5.channel.k8s.io", "v4.channel.k8s.io"]);
  const command = exchange.info.target?.subresource === "exec" ? query.getAll("command") : undefined;
  const request = { container, command, stdin: isSet(query, "stdin"), tty: isSet(query, "tty") };
  if (command?.length === 0) throw badRequest("you must specify at least 1 command");
  // A refusal travels inside the WebSocket too: kubectl answers a failed upgrade by trying SPDY, and hides the reason.
  accept(async (messages, close) => {
    const outcome = await host
      .exec(pod, request)
      .then((execution) => attend(execution, messages, query))
      .then(outcomeOf, (error: Error): Ending => ({ status: "Failure", message: error.message }));
    messages.write(
      Buffer.from(`${String.fromCharCode(CHANNEL.outcome)}${JSON.stringify({ metadata: {}, ...outcome })}`),
      close,
    );
    messages.resume();
  });
  return "taken";
}

async function attend(execution: Execution, messages: Duplex, query: URLSearchParams): Promise<number> {
  const { stdin, stdout, stderr, exited } = execution;
  const hangUp = (): void => execution.hangUp();
  if (messages.destroyed) hangUp();
  messages.once("end", hangUp).once("close", hangUp);
  messages.on("data", (message: Buffer | string) => {
    const bytes = Buffer.from(message);
    if (bytes[0] === CHANNEL.resize) resize(execution, bytes.toString("utf8", 1));
    else if (bytes[0] === CHANNEL.close && bytes[1] === CHANNEL.stdin) stdin.end();
    else if (bytes[0] === CHANNEL.stdin && stdin.writable && !stdin.write(bytes.subarray(1))) messages.pause();
  });
  stdin.on("drain", () => messages.resume());
  const send = (name: "stdout" | "stderr", output: Readable): Promise<void> => {
    if (!isSet(query, name)) return finished(output.resume());
    const tagged = output.map((chunk: Buffer) => Buffer.concat([Buffer.of(CHANNEL[name]), chunk]));
    tagged.pipe(messages, { end: false });
    return finished(tagged);
  };
  const [code] = await Promise.all([exited, send("stdout", stdout), send("stderr", stderr)]);
  return code;
}

function resize(execution: Execution, text: string): void {
  const [, columns, rows] = /"Width":(\d+),"Height":(\d+)/i.exec(text) ?? [];
  if (columns && rows) execution.resize(Number(columns), Number(rows));
}

function outcomeOf(exitCode: number): Ending {
  if (exitCode === 0) return { status: "Success" };
  const message = `command terminated with non-zero exit code: ${exitCode}`;
  return {
    status: "Failure",
    message,
    reason: "NonZeroExitCode",
    details: { causes: [{ reason: "ExitCode", message: `${exitCode}` }] },
  };
}
