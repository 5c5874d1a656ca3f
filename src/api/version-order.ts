import { compareText } from "../base/collections.ts";

/** Stable before beta before alpha, and higher numbers first. Other names come last, by the alphabet. */
export function compareVersions(a: string, b: string): number {
  return rankOf(b) - rankOf(a) || compareText(a, b);
}

function rankOf(version: string): number {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return major ? (stage === "alpha" ? 1 : stage ? 2 : 3) * 1e12 + Number(major) * 1e6 + Number(minor) : 0;
}
