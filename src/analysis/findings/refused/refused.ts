import type { Rule } from "../rule.ts";

export const refused: Rule = {
  name: "refused",
  severity: "error",
  description: "The API server refuses an object or its pods, for a reason that no other rule covers.",
  ofMistake(mistake) {
    if (mistake.type !== "denied") return undefined;
    const { object, headline, error } = mistake;
    return { object, account: () => ({ path: [], headline, details: [error.message] }) };
  },
};
