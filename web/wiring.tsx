import type { JSX } from "preact";
import type { Circuit, LabelPlace, ObjectId, Some, Wire } from "../src/analysis/views/shapes.ts";
import { counted } from "../src/base/wording.ts";
import { hueOf, Name, Rest, Sign } from "./parts.tsx";

const MOST_DOTS = 12;

/** The four places where labels stand, by their numbers. */
const PLACES = [
  ["labels", "The workload's own labels. They select nothing, and reach no pod."],
  ["selector", "The workload's selector. It says which pods are its own."],
  ["template", "The template's labels. Every pod gets these."],
  ["selector", "The Service's selector. It must match the template's labels."],
] as const;

interface WiringProps {
  readonly wiring: Some<Circuit>;
  readonly edit?: ((id: ObjectId) => void) | undefined;
}

export function Wiring({ wiring, edit }: WiringProps): JSX.Element {
  if (wiring.total === 0) return <p class="empty">No workload, and no Service with a selector.</p>;
  return (
    <>
      <ul class="legend">
        {PLACES.map(([, text], at) => (
          <li key={text}>
            <span class="number">{at + 1}</span> {text}
          </li>
        ))}
      </ul>
      {wiring.items.map((circuit) => (
        <CircuitRow key={circuit.id} circuit={circuit} edit={edit} />
      ))}
      <Rest of={wiring} hint={edit ? "Search or filter to see them." : ""} />
    </>
  );
}

function CircuitRow({
  circuit: { id, isBroken, wires, workload },
  edit,
}: Pick<WiringProps, "edit"> & { circuit: Circuit }): JSX.Element {
  const pods = workload?.pods ?? 0;
  return (
    <article class="circuit" aria-label={id} data-broken={isBroken}>
      <div class="wires">
        {wires.map((wire) => (
          <ServiceWire key={wire.service} wire={wire} edit={edit} />
        ))}
        {wires.length === 0 && <p class="quiet">No Service picks these pods.</p>}
      </div>
      <div class="box herd" style={hueOf(id)}>
        <div aria-hidden="true">
          {Array.from({ length: Math.min(pods, MOST_DOTS) }, (_, at) => (
            <i key={at} class="dot up" />
          ))}
        </div>
        <b>{pods > 0 ? counted(pods, "pod") : "no pods"}</b>
      </div>
      {workload && (
        <div class="wire inward">
          <Arrow isBroken={workload.fault !== undefined} text={workload.fault ?? "from the template"} />
          <div class="box">
            <BoxTitle id={id} edit={edit} />
            <Place number={1} place={workload.labels} />
            {workload.selector && <Place number={2} place={workload.selector} />}
            <Place number={3} place={workload.template} />
          </div>
        </div>
      )}
    </article>
  );
}

function ServiceWire({
  wire: { service, selector, isBroken, text },
  edit,
}: Pick<WiringProps, "edit"> & { wire: Wire }): JSX.Element {
  return (
    <div class="wire">
      <div class="box">
        <BoxTitle id={service} edit={edit} />
        <Place number={4} place={selector} />
      </div>
      <Arrow isBroken={isBroken} text={text} />
    </div>
  );
}

function BoxTitle({ id, edit }: Pick<WiringProps, "edit"> & { id: ObjectId }): JSX.Element {
  return (
    <header>
      <Name id={id} />
      {edit && (
        <button type="button" class="link quiet" aria-label={`Edit ${id}`} onClick={() => edit(id)}>
          Edit
        </button>
      )}
    </header>
  );
}

function Arrow({ isBroken, text }: Pick<Wire, "isBroken" | "text">): JSX.Element {
  return (
    <p class="arrow" data-broken={isBroken}>
      <span>
        {isBroken && <Sign mark="error" />} {text}
      </span>
    </p>
  );
}

function Place({ number, place: { labels, place } }: { number: number; place: LabelPlace }): JSX.Element {
  const [role, meaning] = PLACES[number - 1] ?? [];
  return (
    <div class="place" title={meaning}>
      <span class="number">{number}</span>
      <small>{role}</small>
      <ul class="tags">
        {labels.map(({ text, differs }) => (
          <li key={text} class={differs ? "differs" : ""}>
            {differs ? `≠ ${text}` : text}
          </li>
        ))}
      </ul>
      <small title={place}>{place?.replace(/.*[\\/]/, "")}</small>
    </div>
  );
}
