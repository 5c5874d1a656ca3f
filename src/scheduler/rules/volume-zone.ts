import { labelValue } from "../../api/selector.ts";
import { LABELS } from "../../api/well-known.ts";
import type { Reason } from "../reasons.ts";
import type { Failure, Rule } from "../rule.ts";
import { mountsOf } from "./claims.ts";

const OTHER_ZONE: Failure = { texts: ["node(s) had no available volume zone"], evictable: false };

/** Each label that ties a volume to a place, with the label that a node may have in its stead. */
const PLACE_LABELS: Readonly<Record<string, string>> = {
  [LABELS.zone]: LABELS.zone,
  [LABELS.region]: LABELS.region,
  "failure-domain.beta.kubernetes.io/zone": LABELS.zone,
  "failure-domain.beta.kubernetes.io/region": LABELS.region,
};

/** A volume with a zone or region label stays there. A node without any such label is taken to be everywhere. */
export const volumeZone: Rule = {
  name: "VolumeZone",
  filter({ pod, store, fleet: { table } }) {
    const ties = mountsOf(store, pod).flatMap(({ name: claim, volume }) =>
      Object.entries(PLACE_LABELS).flatMap(([key, successor]) => {
        const wanted = labelValue(volume?.metadata.labels, key)?.split("__");
        return volume && wanted?.every(Boolean)
          ? [{ claim, volume: volume.metadata.name, key, successor, wanted }]
          : [];
      }),
    );
    if (ties.length === 0) return undefined;
    const labelKeys = Object.keys(PLACE_LABELS);
    function reasons(row: number): Reason[] {
      const { labels } = table.at(row).metadata;
      if (labelKeys.every((key) => labelValue(labels, key) === undefined)) return [];
      return ties.flatMap(({ successor, ...tie }) => {
        const found = labelValue(labels, tie.key) ?? labelValue(labels, successor);
        return found !== undefined && tie.wanted.includes(found) ? [] : [{ rule: "volume-zone", ...tie, found }];
      });
    }
    return {
      scope: "labels",
      labelKeys,
      reasons,
      failure: (row) => (reasons(row).length > 0 ? OTHER_ZONE : undefined),
    };
  },
};
