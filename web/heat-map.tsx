import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { NodeTile } from "../src/analysis/views/shapes.ts";
import { PITCH, type Stroke } from "./cells.tsx";
import type { Picking } from "./node-card.tsx";

interface HeatMapProps extends Picking {
  readonly label: string;
  readonly nodes: readonly NodeTile[];
  /** The side of a cell in pixels. */
  readonly size: number;
  /** The picture is drawn again only when this function is another. */
  strokesOf(node: NodeTile): readonly Stroke[];
  describe(node: NodeTile): JSX.Element;
}

/** Fills come before the lines that lie on them. */
const layerOf = (name: string): number => (name === "track" ? 0 : /^(line|corner)/.test(name) ? 2 : 1);

/** Thousands of nodes as a handful of paths, one for each class. The pointer and the arrow keys find a node by arithmetic. */
export function HeatMap({ label, nodes, size, strokesOf, describe, picked, pick }: HeatMapProps): JSX.Element {
  const frame = useRef<HTMLButtonElement>(null);
  const [columns, setColumns] = useState(0);
  const [cursor, setCursor] = useState(-1);
  useLayoutEffect(() => {
    const measure = (): void => setColumns(Math.max(1, Math.floor((frame.current?.clientWidth ?? 0) / size)));
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    if (frame.current) observer.observe(frame.current);
    measure();
    return () => observer.disconnect();
  }, [size]);

  const cornerOf = (at: number): string => `M${(at % columns) * PITCH} ${Math.floor(at / columns) * PITCH}`;
  const picture = useMemo(() => {
    const paths = new Map<string, string>();
    for (const [at, node] of nodes.entries()) {
      for (const [name, path] of strokesOf(node)) paths.set(name, `${paths.get(name) ?? ""}${cornerOf(at)}${path}`);
    }
    return [...paths]
      .sort(([a], [b]) => layerOf(a) - layerOf(b))
      .map(([name, path]) => <path key={name} class={name} d={path} />);
  }, [nodes, columns, strokesOf]);

  const point = ({ clientX, clientY }: PointerEvent): void => {
    const { left = 0, top = 0 } = frame.current?.getBoundingClientRect() ?? {};
    setCursor(
      Math.floor((clientY - top) / size) * columns + Math.min(columns - 1, Math.floor((clientX - left) / size)),
    );
  };
  const steer = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    setCursor((at) => Math.max(0, Math.min(nodes.length - 1, at + step)));
  };
  const pointed = nodes[cursor];
  const rows = columns > 0 ? Math.ceil(nodes.length / columns) : 0;
  const box = { width: columns * size, height: rows * size, viewBox: `0 0 ${columns * PITCH} ${rows * PITCH}` };
  const ringed = [cursor, nodes.findIndex(({ name }) => picked === `Node/${name}`)].filter((at) => nodes[at]);
  return (
    <div class="heat">
      <button
        ref={frame}
        type="button"
        aria-label={`${label}. Arrow keys move from node to node, and Enter picks one.`}
        onPointerMove={point}
        onPointerDown={point}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setCursor(-1)}
        onFocus={() => setCursor((at) => Math.max(0, at))}
        onBlur={() => setCursor(-1)}
        onKeyDown={steer}
        onClick={() => pointed && pick(`Node/${pointed.name}`)}
      >
        <svg class="cells" {...box} aria-hidden="true">
          {rows > 0 && picture}
        </svg>
        {/* A layer of its own, so that a moving pointer repaints none of the cells. */}
        <svg class="cells rings" {...box} aria-hidden="true">
          <path class="line ink" d={rows > 0 ? ringed.map((at) => `${cornerOf(at)}m-1-1h12v12h-12z`).join("") : ""} />
        </svg>
      </button>
      <div role="status">
        {pointed && (
          <div class="tip" style={{ top: `${(Math.floor(cursor / columns) + 2) * size}px` }}>
            {describe(pointed)}
          </div>
        )}
      </div>
    </div>
  );
}
