import type { Judgement } from "./judgement.ts";

/** For each of all the feasible rows, its weighted score by plugin name. */
export function scoresOf(judgement: Judgement, rows: readonly number[]): Record<string, number>[] {
  const results = rows.map((): Record<string, number> => ({}));
  if (rows.length === 0) return results;
  const byRow = new Float64Array(judgement.subject.fleet.table.end);
  const singles = rows.map((sample) => ({ sample, size: 1 }));
  for (const { name, weight, scorer } of judgement.scorers) {
    const ownScore = (row: number): number => {
      byRow[row] = 0;
      if (scorer.scope === "node") scorer.add(byRow, row, row + 1, 1);
      return byRow[row] ?? 0;
    };
    const scores = scorer.scope === "relative" ? scorer.scores(singles) : rows.map(ownScore);
    for (const [at, result] of results.entries()) result[name] = weight * (scores[at] ?? 0);
  }
  return results;
}
