import { formatPath } from "../../../api/decode.ts";
import { valueAt } from "../../../base/json.ts";
import { nearMisses } from "../../fixes/near-miss.ts";
import { eachOf, remedy } from "../../fixes/remedy.ts";
import type { Rule } from "../rule.ts";
import { fieldsOf, homesOf, schemaAt } from "./schema-places.ts";

export const unknownField: Rule = {
  name: "unknown-field",
  severity: "error",
  description: "A field is misspelled, or stands at the wrong depth.",
  ofMistake(mistake, scene) {
    if (mistake.type !== "unknown-field") return undefined;
    const { object, path, document, headline } = mistake;
    return {
      object,
      topic: formatPath(path),
      account() {
        const [parent, name] = [path.slice(0, -1), `${path.at(-1)}`];
        const unused = fieldsOf(schemaAt(mistake, parent, scene)).filter(
          (field) => valueAt(document.json, [...parent, field]) === undefined,
        );
        const spellings = nearMisses(name, unused);
        const homes = homesOf(mistake, path, scene);
        const places = homes.map((home) => formatPath(home.slice(0, -1)) || "the top level");
        const hints = [
          ...(spellings.length > 0 ? [`it is spelled ${spellings.join(" or ")}`] : []),
          ...(homes.length > 0 ? [`it belongs under ${places.slice(0, 3).join(" or ")}`] : []),
        ];
        const where = formatPath(parent) || `a ${document.json.kind}`;
        const moves = eachOf(homes, (to) =>
          remedy("correction", `Move ${name} to ${formatPath(to)}`, object, { move: path, to }),
        );
        const renames = eachOf(spellings, (to) =>
          remedy("correction", `Rename ${name} to ${to}`, object, { move: path, to: [...parent, to] }),
        );
        const removal = remedy("sacrifice", `Remove ${formatPath(path)}`, object, { remove: path });
        return {
          path,
          headline,
          details: [`${name} is an unknown field in ${where}${hints.length > 0 ? `: ${hints.join(", or ")}` : ""}`],
          remedies: [...renames, ...moves, removal],
        };
      },
    };
  },
};
