import type { FixKind, ObjectId } from "../findings/finding.ts";
import type { Edit } from "./edits.ts";

/** What a change costs its owner, the least first. Fixes are tried and shown in this order. */
export const RISKS = {
  /** Mends a slip. */
  correction: { cost: 1, kind: "correction" },
  /** Adds or tunes something, and gives up no promise. */
  adjustment: { cost: 4, kind: "intent" },
  /** Labels or uncordons a node. */
  nodeChange: { cost: 6, kind: "cluster" },
  /** Asks for less, or allows more. */
  concession: { cost: 8, kind: "intent" },
  /** Costs money. */
  capacity: { cost: 10, kind: "cluster" },
  /** Gives up replicas, a rule as a whole, or a protection. */
  sacrifice: { cost: 12, kind: "intent" },
} as const satisfies Record<string, { cost: number; kind: FixKind }>;

export type Risk = keyof typeof RISKS;

/** Edits of one manifest, or a whole new one. */
export type Alteration =
  | { readonly object: ObjectId; readonly edits: readonly Edit[] }
  | { readonly object: ObjectId; readonly create: unknown };

/** An idea for a fix. It has yet to be tried. */
export interface Remedy {
  readonly summary: string;
  /** The same for all the sizes of one remedy. By default, the summary. */
  readonly gist?: string | undefined;
  /** The gist of a remedy that would defeat this one's purpose. */
  readonly shuns?: string | undefined;
  readonly risk: Risk;
  readonly alterations: readonly Alteration[];
  /** It is one of several that the evidence supports equally. */
  readonly isGuess?: boolean | undefined;
  /** For a remedy that comes in sizes, such as a number of nodes: this one's, and the way to another. */
  readonly sizes?: { readonly size: number; resized(size: number): Remedy | undefined } | undefined;
}

export function remedy(risk: Risk, summary: string, object: ObjectId, ...edits: Edit[]): Remedy {
  return { summary, risk, alterations: [{ object, edits }] };
}

/** One remedy for each of the candidates that are equally near. */
export function eachOf<Candidate>(candidates: readonly Candidate[], make: (candidate: Candidate) => Remedy): Remedy[] {
  return candidates.slice(0, 3).map((candidate) => ({ ...make(candidate), isGuess: candidates.length > 1 }));
}

/** The smallest of a remedy that comes in sizes. The search enlarges it as far as the trials show a need. */
export function inSizes(make: (size: number) => Remedy | undefined): Remedy[] {
  const resized = (size: number): Remedy | undefined => {
    const made = make(size);
    return made && { ...made, sizes: { size, resized } };
  };
  const smallest = resized(1);
  return smallest ? [smallest] : [];
}
