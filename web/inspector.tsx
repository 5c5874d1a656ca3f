// What stands beside the map: the pods that wait, and the answer for whatever was picked.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Inspection, MapView, NodeView, PodView } from "../src/analysis/views/shapes.ts";
import { barred, Swatch } from "./cells.tsx";
import { NodeState, type Picking, PodRows } from "./node-card.tsx";
import { Details, Gauges, Name, Rest, Sign, Tags } from "./parts.tsx";

const MOST_GROUPS = 8;
const BEST_NODES = 3;

export function WaitingList({ waiting, picked, pick }: Picking & Pick<MapView, "waiting">): JSX.Element {
  return (
    <section class="panel waiting" aria-label="Waiting">
      <h2>Waiting</h2>
      {waiting.total === 0 && (
        <p class="line">
          <Sign mark="good" /> No pod waits for a node.
        </p>
      )}
      <ul>
        {waiting.items.map(({ id, text }) => (
          <li key={id}>
            <button type="button" aria-pressed={id === picked} onClick={() => pick(id === picked ? "" : id)}>
              <Name id={id} /> <b class="state warning">{text}</b>
            </button>
          </li>
        ))}
      </ul>
      <Rest of={waiting} />
      {!picked && <p class="quiet">Pick a pod to see what every node says to it, or pick a node.</p>}
    </section>
  );
}

interface InspectorProps extends Picking {
  readonly inspection: Inspection;
  readonly isHeatMap: boolean;
  /** What to say of an object that there is no answer for. */
  readonly absence: string;
  readonly fixes?: ComponentChildren;
  readonly actions?: ComponentChildren;
}

export function Inspector({
  inspection,
  isHeatMap,
  absence,
  fixes,
  actions,
  picked,
  pick,
}: InspectorProps): JSX.Element {
  const heading = useRef<HTMLElement>(null);
  useEffect(() => heading.current?.scrollIntoView({ block: "nearest" }), [inspection.id]);
  return (
    <section class="panel inspector" aria-label="Picked">
      <header ref={heading}>
        <Name id={inspection.id} />
        {inspection.type === "node" && <NodeState state={inspection.state} />}
        <button type="button" class="link close" aria-label="Close" title="Key: Escape" onClick={() => pick("")}>
          ✕
        </button>
      </header>
      {inspection.type === "absent" && <p class="quiet">{absence}</p>}
      {inspection.type === "node" && <NodeFacts node={inspection} {...{ actions, picked, pick }} />}
      {inspection.type === "pod" && <PodFacts pod={inspection} {...{ isHeatMap, fixes, actions }} />}
    </section>
  );
}

function NodeFacts({
  node,
  actions,
  picked,
  pick,
}: Picking & Pick<InspectorProps, "actions"> & { node: NodeView }): JSX.Element {
  return (
    <>
      <Gauges gauges={node.gauges} />
      <Tags taints={node.taints} labels={node.labels} />
      {actions}
      {node.rows.length > 0 && <h3>Pods</h3>}
      <PodRows rows={node.rows} picked={picked} pick={pick} />
    </>
  );
}

function PodFacts({
  pod,
  isHeatMap,
  fixes,
  actions,
}: Pick<InspectorProps, "isHeatMap" | "fixes" | "actions"> & { pod: PodView }): JSX.Element {
  const groups = pod.groups.slice(0, MOST_GROUPS);
  return (
    <>
      <p class="line headline" role="status">
        <Sign mark={pod.mark} /> <span>{pod.headline}</span>
      </p>
      <Details details={groups} keyOf={isHeatMap ? (at) => <Swatch strokes={barred(at)} /> : undefined} />
      <Rest of={{ items: groups, total: pod.groups.length }} />
      <Scores pod={pod} />
      {pod.notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      {fixes}
      {pod.message && (
        <details class="quiet">
          <summary>As kube-scheduler says it</summary>
          {pod.message}
        </details>
      )}
      {actions}
    </>
  );
}

const letterOf = (at: number): string => "ABCD".charAt(at);

/** The best few nodes, and the pod's own. */
function Scores({ pod: { rules, verdicts, node: own } }: { pod: PodView }): JSX.Element | null {
  const shown = verdicts.filter(({ node, group }, at) => group === undefined && (at < BEST_NODES || node === own));
  if (shown.length === 0) return null;
  const rows = rules.map((rule, at) => ({ rule, scores: shown.map(({ scores }) => scores[at]) }));
  return (
    <div class="scores">
      <ul>
        {shown.map(({ node }, at) => (
          <li key={node}>
            <span class="number">{letterOf(at)}</span> {node} {node === own && <small>holds the pod</small>}
          </li>
        ))}
      </ul>
      <table>
        <thead>
          <tr>
            <th>Score by rule</th>
            {shown.map(({ node }, at) => (
              <th key={node} aria-label={node}>
                <span class="number">{letterOf(at)}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows, { rule: "Total", scores: shown.map(({ total }) => total) }].map(({ rule, scores }) => (
            <tr key={rule} class={new Set(scores).size > 1 ? "decides" : ""}>
              <th>{rule.replace(/(?<=[a-z])(?=[A-Z])/g, "\u200b")}</th>
              {scores.map((score, at) => (
                <td key={at}>{score}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
