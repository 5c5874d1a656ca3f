import { useEffect, useRef, useState } from "preact/hooks";
import type { Answers } from "../src/analysis/views/shapes.ts";
import { paramsOf, type Query } from "./address.ts";

const SHORTEST_PAUSE_MS = 400;
const LONGEST_PAUSE_MS = 10_000;
/** The page rests this many times as long as its slowest answer took, so it never keeps a busy cluster from its work. */
const PAUSE_PER_ANSWER = 4;

let slowestAnswerMs = 0;
let unanswered = 0;

function countUnanswered(change: number): void {
  unanswered += change;
  document.documentElement.dataset.waiting = `${unanswered > 0}`;
}

/** Takes the token out of the address, so that a copied link or a screenshot does not hold it. */
export function keepToken(): void {
  const params = new URLSearchParams(location.hash.slice(1));
  const token = params.get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  params.delete("token");
  history.replaceState(null, "", `#${params}`);
}

/** Rejects with a message for the user. */
export async function ask<Question extends keyof Answers>(
  question: Question,
  query: Query = {},
): Promise<Answers[Question]> {
  const start = performance.now();
  const headers = { authorization: `Bearer ${localStorage.getItem("token")}` };
  countUnanswered(1);
  const response = await fetch(`/${question}`, { method: "POST", headers, body: paramsOf(query) })
    .catch(() => {
      throw new Error("Berth does not answer. It may have been stopped.");
    })
    .finally(() => countUnanswered(-1));
  slowestAnswerMs = Math.max(slowestAnswerMs, performance.now() - start);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export interface Asked<Answer> {
  /** The last answer stays while the next is on its way. */
  readonly answer?: Answer | undefined;
  readonly problem?: string | undefined;
}

/** Asks whenever the query or the cluster's version changes, one question at a time. Without either, it asks nothing. */
export function useAnswer<Question extends keyof Answers>(
  question: Question,
  query: Query | undefined,
  version: string | undefined,
): Asked<Answers[Question]> {
  const [asked, setAsked] = useState<Asked<Answers[Question]>>({});
  const turn = useRef(Promise.resolve());
  useEffect(() => {
    if (!query || !version) return setAsked({});
    let isWanted = true;
    turn.current = turn.current.then(async () => {
      if (!isWanted) return;
      try {
        setAsked({ answer: await ask(question, query) });
      } catch (error) {
        setAsked(({ answer }) => ({ answer, problem: (error as Error).message }));
      }
    });
    return () => {
      isWanted = false;
    };
  }, [question, JSON.stringify(query), version]);
  return query ? asked : {};
}

/** Follows the cluster for as long as the page is in sight. */
export function usePulse(): Partial<Answers["pulse"]> {
  const [pulse, setPulse] = useState<Partial<Answers["pulse"]>>({});
  useEffect(() => {
    let timer = 0;
    const feel = async (): Promise<void> => {
      if (!document.hidden) {
        const next = await ask("pulse").catch((error: Error) => ({ problem: error.message }));
        setPulse((last) => {
          const merged = { ...last, problem: undefined, ...next };
          return JSON.stringify(merged) === JSON.stringify(last) ? last : merged;
        });
      }
      timer = setTimeout(
        feel,
        Math.min(Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_ANSWER * slowestAnswerMs), LONGEST_PAUSE_MS),
      );
      slowestAnswerMs = 0;
    };
    void feel();
    return () => clearTimeout(timer);
  }, []);
  return pulse;
}
