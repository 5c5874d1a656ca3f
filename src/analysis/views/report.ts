import type { Scene } from "../plan/scene.ts";
import { circuitsOf } from "./circuits.ts";
import { NO_FILTER } from "./filter.ts";
import { inspect } from "./inspection.ts";
import { mapOf } from "./map.ts";
import { overviewOf } from "./overview.ts";
import type { Report } from "./shapes.ts";

/** Each answer for a pod holds a verdict for every node. This many of those keep a report to a few megabytes. */
const MOST_VERDICTS = 20_000;
const MOST_ANSWERS = 200;

/** A report has no server behind it, so it holds the answers that its reader is likeliest to ask for. */
export function reportOf(
  scene: Scene,
  content: Pick<Report, "title" | "verdict" | "cards">,
  notes: readonly string[],
): Report {
  const [overview, map, wiring] = [
    overviewOf(scene, notes),
    mapOf(scene.cluster, NO_FILTER),
    circuitsOf(scene, NO_FILTER),
  ];
  const nodes = map.isHeatMap ? [] : map.zones.flatMap((zone) => zone.nodes);
  const placed = nodes.flatMap(({ rows = [] }) => rows.flatMap(({ pods }) => pods));
  const pods = [...map.waiting.items, ...placed].slice(
    0,
    Math.min(MOST_ANSWERS, Math.ceil(MOST_VERDICTS / overview.nodes)),
  );
  const ids = [...pods.map(({ id }) => id), ...nodes.map(({ name }) => `Node/${name}`)];
  return { ...content, overview, map, wiring, inspections: ids.map((id) => inspect(scene, id)) };
}
