import { formatPath } from "../../../api/decode.ts";
import { valueAt } from "../../../base/json.ts";
import { nearMisses, slipBetween } from "../../fixes/near-miss.ts";
import { eachOf, remedy } from "../../fixes/remedy.ts";
import { briefly } from "../phrases.ts";
import type { Rule } from "../rule.ts";
import { fieldsOf, homesOf, schemaAt } from "./schema-places.ts";

/** Fields that go by another name in a neighbouring kind, or in people's memory. */
const MIX_UPS: ReadonlyMap<string, string> = new Map([
  ["containerPort", "targetPort"],
  ["port", "containerPort"],
  ["updateStrategy", "strategy"],
  ["strategy", "updateStrategy"],
  ["selector", "labelSelector"],
  ["labelSelector", "selector"],
  ["storageClass", "storageClassName"],
  ["priorityClass", "priorityClassName"],
  ["runtimeClass", "runtimeClassName"],
  ["requiredDuringSchedulingRequiredDuringExecution", "requiredDuringSchedulingIgnoredDuringExecution"],
]);

const slipBetweenFields = (written: string, meant: string): number =>
  MIX_UPS.get(written) === meant ? 1 : slipBetween(written, meant);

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
        const spellings = nearMisses(name, unused, slipBetweenFields);
        const homes = homesOf(mistake, path, scene);
        const places = homes.map((home) => briefly(home.slice(0, -1)) || "the top level");
        const hints = [
          ...(spellings.length > 0 ? [`it is spelled ${spellings.join(" or ")}`] : []),
          ...(homes.length > 0 ? [`it belongs under ${places.slice(0, 3).join(" or ")}`] : []),
        ];
        const where = briefly(parent) || `a ${document.json.kind}`;
        const moves = eachOf(homes, (to) =>
          remedy("correction", `Move ${name} to ${briefly(to)}`, object, { move: path, to }),
        );
        const renames = eachOf(spellings, (to) =>
          remedy("correction", `Rename ${name} to ${to}`, object, { move: path, to: [...parent, to] }),
        );
        const removal = remedy("sacrifice", `Remove ${briefly(path)}`, object, { remove: path });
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
