import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { MapView, NodeTile, PodView, Verdict, Zone } from "../src/analysis/views/shapes.ts";
import { counted } from "../src/base/wording.ts";
import {
  BEST,
  barred,
  CORDON,
  DOWN,
  filled,
  fitting,
  GAIN,
  HOME,
  type Stroke,
  Swatch,
  strokesOfLoad,
  strokesOfVerdict,
  TAINT,
} from "./cells.tsx";
import { HeatMap } from "./heat-map.tsx";
import { NodeCard, NodeState, type Picking, type Scale, VerdictLines } from "./node-card.tsx";
import { Gauges, percent, Tags } from "./parts.tsx";

/** The pixels that a heat map aims to fill, and the bounds of a cell's side. */
const [AREA, SMALLEST_CELL, LARGEST_CELL] = [560_000, 6, 30];

type Legend = readonly (readonly [string, readonly Stroke[]])[];

const LOAD_LEGEND: Legend = [
  ["requested", filled(0.4)],
  ["over 70%", filled(0.8)],
  ["over 90%", filled(1)],
  ["tainted", [...filled(0), TAINT]],
  ["cordoned", [...filled(0), CORDON]],
  ["NotReady", DOWN],
  ["gains pods", [...filled(0), GAIN]],
];

const VERDICT_LEGEND: Legend = [
  ["best score", BEST],
  ["fits, high score", fitting(1)],
  ["fits, low score", fitting(0)],
  ["holds the pod", HOME],
  ["does not fit: one sign for each cause", barred(0)],
];

interface MapProps extends Picking {
  readonly map: MapView;
  /** With a pod, each node shows what it says to that pod. */
  readonly pod: PodView | undefined;
  readonly actionsOf?: ((zone: Zone) => ComponentChildren) | undefined;
}

function judge(pod: PodView | undefined): {
  verdicts: ReadonlyMap<string, Verdict>;
  scale: Scale;
  strokesOf(node: NodeTile): Stroke[];
} {
  const verdicts = new Map(pod?.verdicts.map((verdict) => [verdict.node, verdict]));
  const totals = pod?.verdicts.flatMap(({ group, total }) => (group === undefined ? [total] : [])) ?? [];
  const [best = 0, worst = 0] = [totals[0], totals.at(-1)];
  const strokesOf = (node: NodeTile): Stroke[] => {
    const verdict = verdicts.get(node.name);
    return node.name === pod?.node ? HOME : verdict ? strokesOfVerdict(verdict, worst, best) : strokesOfLoad(node);
  };
  return { verdicts, scale: { best, rules: pod?.rules ?? [] }, strokesOf };
}

export function ClusterMap({ map: { zones, isHeatMap }, pod, actionsOf, picked, pick }: MapProps): JSX.Element {
  const { verdicts, scale, strokesOf } = useMemo(() => judge(pod), [pod]);
  const count = zones.reduce((sum, { nodes }) => sum + nodes.length, 0);
  const size = Math.max(SMALLEST_CELL, Math.min(LARGEST_CELL, Math.floor(Math.sqrt(AREA / count))));
  const describe = ({ name, state, fullness, pods, gained, taints }: NodeTile): JSX.Element => {
    const verdict = verdicts.get(name);
    return (
      <>
        <p>
          <b>{name}</b> <NodeState state={state} /> {counted(pods, "pod")}
          {gained > 0 && ` (${gained} new)`}, {percent(fullness)} full
        </p>
        {verdict ? <VerdictLines verdict={verdict} scale={scale} isOpen /> : <Tags taints={taints} />}
      </>
    );
  };
  if (count === 0) return <p class="empty">No node to show.</p>;
  return (
    <>
      {isHeatMap && (
        <ul class="legend">
          {(verdicts.size > 0 ? VERDICT_LEGEND : LOAD_LEGEND).map(([text, strokes]) => (
            <li key={text}>
              <Swatch strokes={strokes} /> {text}
            </li>
          ))}
        </ul>
      )}
      <div class="zones">
        {zones.map((zone) => (
          <section key={zone.name} class="zone" aria-label={zone.name || "No zone"}>
            <header>
              <h2>{zone.name || "No zone"}</h2>
              <small>{counted(zone.nodes.length, "node")}</small>
              {actionsOf?.(zone)}
            </header>
            {isHeatMap ? (
              <>
                <Gauges gauges={zone.gauges} />
                <HeatMap
                  label={`The nodes of ${zone.name}`}
                  nodes={zone.nodes}
                  {...{ size, strokesOf, describe, picked, pick }}
                />
              </>
            ) : (
              <div class="nodes">
                {zone.nodes.map((node) => (
                  <NodeCard
                    key={node.name}
                    verdict={verdicts.get(node.name)}
                    picked={pod?.pod ?? picked}
                    {...{ node, scale, pick }}
                  />
                ))}
              </div>
            )}
          </section>
        ))}
      </div>
    </>
  );
}
