import { MINUTE } from "../base/clock.ts";
import { entryOf } from "../base/collections.ts";
import type { Happening } from "../controllers/events.ts";

const BURST = 25;
const REFILL_TIME = 5 * MINUTE;
const SIMILAR_MESSAGES = 10;
const SIMILAR_TIME = 10 * MINUTE;
const MOST_REMEMBERED = 4096;

interface Chatter {
  tokens: number;
  at: number;
  /** By reason. */
  readonly messages: Map<string, Set<string>>;
}

/** Quiets a reporter that says much about one object, by the same bounds as upstream's controllers. */
export class EventThrottle {
  readonly #chatter = new Map<string, Chatter>();

  judge(subject: string, { source, type, reason, message }: Happening, at: number): "keep" | "combine" | "drop" {
    if (this.#chatter.size > MOST_REMEMBERED) this.#chatter.clear();
    const chatter = entryOf(this.#chatter, `${subject} ${source} ${type}`, () => ({
      tokens: BURST,
      at,
      messages: new Map(),
    }));
    if (at - chatter.at > SIMILAR_TIME) chatter.messages.clear();
    chatter.tokens = Math.min(BURST, chatter.tokens + (at - chatter.at) / REFILL_TIME);
    chatter.at = at;
    if (chatter.tokens < 1) return "drop";
    chatter.tokens--;
    const messages = entryOf(chatter.messages, reason, () => new Set<string>());
    if (messages.has(message) || messages.size + 1 < SIMILAR_MESSAGES) {
      messages.add(message);
      return "keep";
    }
    return "combine";
  }
}
