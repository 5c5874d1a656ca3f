import { fileURLToPath } from "node:url";

export const BERTH = fileURLToPath(new URL("../../dist/berth.js", import.meta.url));

/** Seconds of wall time. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function percentile(samples: readonly number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))] ?? 0;
}

/** Prints one line of results, with three significant digits. */
export function report(name: string, figures: Readonly<Record<string, number>>): void {
  const cells = Object.entries(figures).map(([label, value]) => `${label} ${Number(value.toPrecision(3))}`);
  console.log(name.padEnd(44), cells.join("  "));
}
