import { allContainers } from "../../api/pod-state.ts";
import { MAX_SCORE, type Rule } from "../rule.ts";

const MIB = 2 ** 20;
const NEGLIGIBLE_BYTES = 23 * MIB;
const AMPLE_BYTES_PER_CONTAINER = 1000 * MIB;

/** Prefers nodes that have the pod's images. A rare image counts for less, lest its few nodes get every pod. */
export const images: Rule = {
  name: "ImageLocality",
  weight: 1,
  scorer({ pod, fleet: { table } }) {
    const containers = allContainers(pod.spec);
    const held = containers.flatMap(({ image = "" }) => table.images.get(withTag(image)) ?? []);
    if (held.length === 0) return undefined;
    const ample = AMPLE_BYTES_PER_CONTAINER * containers.length;
    return {
      scope: "node",
      add(scores, start, end, weight) {
        for (let row = start; row < end; row++) {
          let bytes = 0;
          for (const sizes of held) bytes += Math.floor((sizes.get(row) ?? 0) * (sizes.size / table.count));
          const counted = Math.max(NEGLIGIBLE_BYTES, Math.min(ample, bytes)) - NEGLIGIBLE_BYTES;
          scores[row] = (scores[row] ?? 0) + weight * Math.floor((MAX_SCORE * counted) / (ample - NEGLIGIBLE_BYTES));
        }
      },
    };
  },
};

function withTag(image: string): string {
  return image.lastIndexOf(":") > image.lastIndexOf("/") ? image : `${image}:latest`;
}
