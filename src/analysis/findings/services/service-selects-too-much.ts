import { counted, listed } from "../../../base/wording.ts";
import { markOf } from "../../fixes/labels.ts";
import { eachOf, remedy } from "../../fixes/remedy.ts";
import { idOfObject, titleOf } from "../../plan/object-id.ts";
import { endpointsOf } from "../../plan/services.ts";
import { type Workload, workloadsAmong } from "../../plan/workloads.ts";
import { label, labelList } from "../phrases.ts";
import type { Rule } from "../rule.ts";
import { isNamesake } from "./candidates.ts";

/** The image of a workload's first container, without its registry and version. */
const programOf = ({ spec }: Workload): string =>
  (spec.containers[0]?.image ?? "").replace(/^.*\//, "").replace(/([-_]v\d+)?([:@].*)?$/, "");

export const serviceSelectsTooMuch: Rule = {
  name: "service-selects-too-much",
  severity: "warning",
  description: "A Service sends traffic to the pods of different programs.",
  ofService(service, { cluster: { store } }) {
    if (service.spec.clusterIP === "None") return undefined;
    const pods = endpointsOf(store, service);
    const workloads = workloadsAmong(store, pods);
    // A canary, or blue beside green, is one program twice.
    if (new Set(workloads.map(programOf)).size < 2) return undefined;
    const object = idOfObject(service);
    return {
      object,
      account() {
        const namesakes = workloads.filter((each) => isNamesake(service, each));
        const all = workloads.map(({ labels }) => labels);
        const marks = (namesakes.length > 0 ? namesakes : workloads)
          .map(({ labels }) => markOf(labels, all))
          .filter((each) => each !== undefined);
        return {
          path: ["spec", "selector"],
          headline: `it reaches ${counted(pods.length, "pod")} of ${workloads.length} different workloads`,
          details: [
            `its selector ${labelList(service.spec.selector ?? {})} matches the pods of ${listed(workloads.map(({ id }) => titleOf(id)))}, which run different images`,
          ],
          remedies: eachOf(marks, ([key, to]) =>
            remedy("adjustment", `Also select ${label(key, to)}`, object, { set: ["spec", "selector", key], to }),
          ),
        };
      },
    };
  },
};
