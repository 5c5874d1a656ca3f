import { Deferred } from "../../apiserver/deferred.ts";
import { switchboardView } from "../../apiserver/webhooks/switchboard.ts";
import type { World } from "../../kinds/kind.ts";

/**
 * Has a cluster call its admission webhooks, until the returned function is called. `wake` must get its task queue
 * worked on: an answer may let a controller go on.
 */
export function serveWebhooks({ store }: World, wake: () => void): () => void {
  const switchboard = store.view(switchboardView);
  const closing = new AbortController();
  switchboard.caller = async (calls, done) => {
    const { callWebhook } = await import("./call.ts");
    done(await Promise.all(calls.map((call) => callWebhook(store, call, closing.signal))));
    if (!closing.signal.aborted) wake();
  };
  return () => {
    switchboard.caller = undefined;
    closing.abort();
  };
}

/** Makes a write, and makes it again each time that it had to wait for a webhook. */
export async function untilAnswered<Result>(write: () => Result): Promise<Result> {
  for (;;) {
    try {
      return write();
    } catch (error) {
      if (!(error instanceof Deferred)) throw error;
      await new Promise<void>(error.whenAnswered);
    }
  }
}
