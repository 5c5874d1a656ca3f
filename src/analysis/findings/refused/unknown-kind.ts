import { nearMisses } from "../../fixes/near-miss.ts";
import { eachOf, remedy } from "../../fixes/remedy.ts";
import type { Rule } from "../rule.ts";

export const unknownKind: Rule = {
  name: "unknown-kind",
  severity: "error",
  description: "No such kind is served under this apiVersion.",
  ofMistake({ type, object, document, headline }, { cluster }) {
    if (type !== "unknown-kind") return undefined;
    return {
      object,
      account() {
        const { apiVersion, kind } = document.json;
        const served = cluster.api.catalog
          .all()
          .filter(({ storedAs }) => !storedAs)
          .map(({ resource }) => resource);
        const names = served.map((each) => each.kind);
        const kinds = names.includes(kind) ? [kind] : nearMisses(kind, names);
        const meant = served.filter(
          (each) => kinds.includes(each.kind) || each.shortNames.includes(kind.toLowerCase()),
        );
        const hint = meant.map((each) => `${each.kind} is in ${each.apiVersion}`).join(", and ");
        return {
          path: [names.includes(kind) ? "apiVersion" : "kind"],
          headline,
          details: [`there is no kind ${kind} in apiVersion ${apiVersion}${hint && `; ${hint}`}`],
          remedies: eachOf(meant, (each) =>
            remedy(
              "correction",
              `Use apiVersion ${each.apiVersion} and kind ${each.kind}`,
              object,
              { set: ["apiVersion"], to: each.apiVersion },
              { set: ["kind"], to: each.kind },
            ),
          ),
        };
      },
    };
  },
};
