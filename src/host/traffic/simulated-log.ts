import { PassThrough, type Readable } from "node:stream";
import type { ContainerStatus } from "../../api/generated/types.ts";
import type { LogRequest } from "./pod-host.ts";

const KEPT_LINES = 200;
/** A reader that is further behind than this misses lines. */
const MOST_UNREAD_BYTES = 2 ** 20;

interface Line {
  readonly at: number;
  readonly text: string;
}

/** What a simulated pod has to say: when its containers started and ended, and the requests that the first one answered. */
export class SimulatedLog {
  #requests: Line[] = [];
  readonly #followers = new Map<PassThrough, LogRequest & { readonly isMain: boolean; readonly restarts: number }>();

  add(at: number, text: string): void {
    this.#requests.push({ at, text });
    if (this.#requests.length > 2 * KEPT_LINES) this.#requests = this.#requests.slice(-KEPT_LINES);
    for (const [reader, request] of this.#followers) {
      if (request.isMain && reader.writableLength < MOST_UNREAD_BYTES) reader.write(format({ at, text }, request));
    }
  }

  read(status: ContainerStatus, isMain: boolean, request: LogRequest, now: number): Readable {
    const { running, terminated } = (request.previous || status.state?.waiting ? status.lastState : status.state) ?? {};
    const from = Date.parse((running ?? terminated)?.startedAt ?? "") || now;
    const to = Date.parse(terminated?.finishedAt ?? "") || Number.POSITIVE_INFINITY;
    const lines = [
      { at: from, text: `This container is simulated by Berth: ${status.image} does not really run.` },
      ...(isMain ? this.#requests.filter(({ at }) => at >= from && at <= to) : []),
      ...(terminated
        ? [{ at: Math.min(to, now), text: `Exited with code ${terminated.exitCode} (${terminated.reason}).` }]
        : []),
    ].filter(({ at }) => at >= now - (request.maxAge ?? now));
    const reader = new PassThrough();
    for (const line of lines.slice(Math.max(0, lines.length - (request.tailLines ?? lines.length))))
      reader.write(format(line, request));
    if (!request.follow || !running) return reader.end();
    this.#followers.set(reader, { ...request, isMain, restarts: status.restartCount });
    return reader.once("close", () => this.#followers.delete(reader));
  }

  /** Ends the readers of every container that is no longer in the run that they follow. */
  update(statuses: readonly ContainerStatus[]): void {
    for (const [reader, { container, restarts }] of this.#followers) {
      if (
        statuses.some(
          ({ name, state, restartCount }) => name === container && state?.running && restartCount === restarts,
        )
      )
        continue;
      this.#followers.delete(reader);
      reader.end();
    }
  }
}

function format({ at, text }: Line, { timestamps }: LogRequest): string {
  return timestamps ? `${new Date(at).toISOString().replace("Z", "000000Z")} ${text}\n` : `${text}\n`;
}
