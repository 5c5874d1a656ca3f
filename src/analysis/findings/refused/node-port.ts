import { Services } from "../../../api/generated/resources.ts";
import { valueAt } from "../../../base/json.ts";
import { remedy } from "../../fixes/remedy.ts";
import { idOfObject } from "../../plan/object-id.ts";
import { cited } from "../phrases.ts";
import type { Rule } from "../rule.ts";

const [LOWEST, HIGHEST] = [30_000, 32_767];

export const nodePort: Rule = {
  name: "node-port",
  severity: "error",
  description: "A node port is taken, out of range, or set on a Service that has none.",
  ofMistake(mistake, scene) {
    if (mistake.type !== "invalid" || mistake.path.at(-1) !== "nodePort") return undefined;
    const { object, path, document, headline, error } = mistake;
    return {
      object,
      topic: error.field,
      account() {
        const port = Number(valueAt(document.json, path));
        const leave = remedy("adjustment", `Leave out nodePort ${port}`, object, { remove: path });
        if (error.type === "FieldValueForbidden") {
          const expose = remedy("adjustment", "Set type: NodePort", object, { set: ["spec", "type"], to: "NodePort" });
          return {
            path,
            headline,
            details: [`nodePort ${port} needs a Service of type NodePort or LoadBalancer`],
            remedies: [expose, leave],
          };
        }
        const holders = new Map(
          scene.cluster.store
            .list(Services)
            .flatMap((service) => service.spec.ports?.map((each) => [each.nodePort, service] as const) ?? []),
        );
        const isInRange = port >= LOWEST && port <= HIGHEST;
        const holder = holders.get(port);
        const taker = holder ? cited(scene, idOfObject(holder)) : "another of its own ports";
        let free = isInRange ? port + 1 : LOWEST + (port % 1000);
        while (holders.has(free)) free++;
        return {
          path,
          headline,
          details: [
            isInRange
              ? `nodePort ${port} is already allocated to ${taker}; all namespaces share the cluster's node ports`
              : `nodePort ${port} is outside the range of node ports, ${LOWEST}-${HIGHEST}`,
          ],
          remedies: [
            { ...leave, summary: `${leave.summary}, so that a free one is picked` },
            remedy("concession", `Use the free nodePort ${free}`, object, { set: path, to: free }),
          ],
        };
      },
    };
  },
};
