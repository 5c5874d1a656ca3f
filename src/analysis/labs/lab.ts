// A lab, as its file gives it. docs/labs.md describes the format.
import type { JsonObject } from "../../base/json.ts";
import type { Document, Manifest } from "../../cluster/document.ts";

export const LANGUAGES = ["en", "es", "ru"] as const;
export type Language = (typeof LANGUAGES)[number];

export type Text = string | Readonly<Partial<Record<Language, string>>>;

/** A text that lacks the language comes in the first one that it has. */
export function inLanguage(text: Text, language: Language): string {
  return (typeof text === "string" ? text : (text[language] ?? Object.values(text)[0] ?? "")).trimEnd();
}

/** The fields of each check. An object is named `kind/name`, or `kind/namespace/name`; `nodes` is a selector of nodes. */
export interface Checks {
  running: { readonly running: string; readonly replicas?: number };
  placed: { readonly placed: string; readonly nodes: string };
  fits: { readonly fits: string; readonly nodes: string };
  prefers: { readonly prefers: string; readonly nodes: string };
  spread: { readonly spread: string; readonly by: string; readonly maxSkew?: number; readonly most?: number };
  serves: {
    readonly serves: string;
    readonly port: number;
    readonly targetPort: number;
    readonly pods?: string;
    readonly addresses?: readonly string[];
  };
  has: {
    readonly has: string;
    readonly field: string;
    readonly value?: unknown;
    readonly atLeast?: string | number;
    readonly atMost?: string | number;
  };
  unchanged: { readonly unchanged: string; readonly fields: readonly string[] };
  refuses: { readonly refuses: Manifest; readonly saying: string };
  suppose: {
    readonly suppose: Text;
    readonly patch?: Readonly<Record<string, JsonObject>>;
    readonly create?: readonly Manifest[];
    readonly waitSeconds?: number;
    readonly expect: readonly Check[];
  };
}

export type Check = Checks[keyof Checks];

export interface Step {
  readonly goal: Text;
  readonly hint?: Text;
  readonly checks: readonly Check[];
}

export interface LabText {
  /** Its place in a course. */
  readonly order?: number;
  readonly title: Text;
  readonly task: Text;
  /** Pools, as `--pool` takes them. */
  readonly nodes?: readonly string[];
  readonly steps: readonly Step[];
  /** Shell commands. Berth shows them, and never runs them. */
  readonly solution: string;
  /** For testing the lab: other scripts that must pass, and scripts that must not. */
  readonly alternatives?: readonly string[];
  readonly shortcuts?: readonly string[];
}

export interface Lab extends LabText {
  readonly name: string;
  /** The nodes, then the manifests that make up the starting state. */
  readonly documents: readonly Document[];
}
