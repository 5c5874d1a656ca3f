// How a heat map draws one node. Each state has a shape of its own, so none depends on colour.
import type { JSX } from "preact";
import type { NodeTile, Verdict } from "../src/analysis/views/shapes.ts";
import { levelOf } from "./parts.tsx";

/** The side of a cell with its gap, in the units of the paths. */
export const PITCH = 12;

/** A class, and a path from the cell's top left corner. */
export type Stroke = readonly [name: string, path: string];

const SQUARE = "h10v10h-10z";
const CROSS = "m2 2l6 6m0-6l-6 6";
const RING = "m2.5 5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0";
/** For the groups of nodes that turn a pod away. The last stands for all further groups too. */
const BARS = [CROSS, "m2 5h6", "m2 8l6-6", "m5 2v6", "m2 7l3-4l3 4", "m4.5 5h1"];

const TRACK: Stroke = ["track", SQUARE];
export const DOWN: Stroke[] = [
  ["down", SQUARE],
  ["line on-fill", CROSS],
];
export const CORDON: Stroke = ["line ink", "m0 10l10-10"];
export const TAINT: Stroke = ["corner", "m6 0h4v4z"];
export const GAIN: Stroke = ["line ink", "m5 2v3m-1.5-1.5h3"];
export const BEST: Stroke[] = [
  ["fits", SQUARE],
  ["line on-fill", "m2.2 5.2l2 2l3.6-4.2"],
];
export const HOME: Stroke[] = [
  ["home", SQUARE],
  ["line on-fill", RING],
];

export function filled(share: number): Stroke[] {
  const height = Math.ceil(10 * Math.min(1, share));
  return [TRACK, [levelOf(share), `m0 10h10v${-height}h-10z`]];
}

/** `standing` is 0 for the lowest score, and 1 for the highest. */
export function fitting(standing: number): Stroke[] {
  const side = Math.round(3 + 5 * standing);
  return [TRACK, ["fits", `m${5 - side / 2} ${5 - side / 2}h${side}v${side}h${-side}z`]];
}

export function barred(group: number): Stroke[] {
  const at = Math.min(group, BARS.length - 1);
  return [TRACK, [`line bar-${at}`, BARS[at] ?? CROSS]];
}

export function strokesOfLoad({ state, fullness, taints, gained }: NodeTile): Stroke[] {
  if (state === "NotReady") return DOWN;
  const marks = [state === "Cordoned" ? CORDON : taints.length > 0 && TAINT, gained > 0 && GAIN];
  return [...filled(fullness), ...marks.filter((mark) => mark !== false)];
}

export function strokesOfVerdict({ group, total }: Verdict, worst: number, best: number): Stroke[] {
  if (group !== undefined) return barred(group);
  return total === best ? BEST : fitting((total - worst) / (best - worst));
}

/** One cell, for a legend. */
export function Swatch({ strokes }: { strokes: readonly Stroke[] }): JSX.Element {
  return (
    <svg class="cells swatch" viewBox="0 0 10 10" aria-hidden="true">
      {strokes.map(([name, path]) => (
        <path key={name} class={name} d={`M0 0${path}`} />
      ))}
    </svg>
  );
}
