import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ObjectId, Zone } from "../src/analysis/views/shapes.ts";
import { type Address, type Go, useAddress } from "./address.ts";
import { Frame, Notes, viewOf } from "./frame.tsx";
import { Inspector, WaitingList } from "./inspector.tsx";
import { ClusterMap } from "./map.tsx";
import { Problem } from "./parts.tsx";
import { useAnswer, usePulse } from "./server.ts";
import { Actions, Editor, Fixes, Outcomes, StepButton, whatIfOf } from "./what-if.tsx";
import { Wiring } from "./wiring.tsx";

const VIEWS = ["map", "wiring"];

export function Dashboard(): JSX.Element {
  const [address, go] = useAddress();
  const [edited, setEdited] = useState<ObjectId>();
  const { title, version, problem } = usePulse();
  const { do: steps, pick: picked, search, namespace, labels } = address;
  const isMap = viewOf(VIEWS, address) === "map";
  const filtered = { do: steps, search, namespace, labels };
  const map = useAnswer("map", isMap ? filtered : undefined, version);
  const wiring = useAnswer("wiring", isMap ? undefined : filtered, version);
  const inspected = useAnswer("inspection", isMap && picked ? { do: steps, pick: picked } : undefined, version);
  const overview = useAnswer("overview", { do: steps }, version);
  useEffect(() => {
    document.title = title ? `${title} · Berth` : "Berth";
  }, [title]);

  const whatIf = whatIfOf(address, go, setEdited);
  const picking = { picked, pick: (pick: ObjectId): void => go({ pick }) };
  const inspection = inspected.answer;
  const pod = inspection?.type === "pod" ? inspection : undefined;
  const zoneActions = ({ name, nodes }: Zone): JSX.Element | undefined =>
    name && nodes.some(({ state }) => state !== "NotReady") ? (
      <StepButton text="Fail zone" kind="small" take={() => whatIf.take(`fail Zone/${name}`)} />
    ) : undefined;
  const tools = <Filters address={address} go={go} namespaces={overview.answer?.namespaces ?? []} />;
  return (
    <Frame views={VIEWS} overview={overview.answer} {...{ title, address, go, tools }}>
      <div class={isMap ? "page split" : "page"}>
        {map.answer && (
          <aside>
            <WaitingList waiting={map.answer.waiting} {...picking} />
            {inspection && (
              <Inspector
                key={inspection.id}
                inspection={inspection}
                isHeatMap={map.answer.isHeatMap}
                absence="It does not exist now."
                fixes={pod?.wantsFix && <Fixes key={steps.join()} pod={pod} version={version} whatIf={whatIf} />}
                actions={inspection.type !== "absent" && <Actions subject={inspection} whatIf={whatIf} />}
                {...picking}
              />
            )}
          </aside>
        )}
        <main>
          <Problem text={problem ?? overview.problem ?? map.problem ?? wiring.problem ?? inspected.problem} />
          <Notes notes={overview.answer?.notes ?? []} />
          {steps.length > 0 && <Outcomes steps={steps} outcomes={overview.answer?.outcomes ?? []} go={go} />}
          {map.answer && <ClusterMap map={map.answer} pod={pod} actionsOf={zoneActions} {...picking} />}
          {wiring.answer && <Wiring wiring={wiring.answer} edit={setEdited} />}
        </main>
      </div>
      {edited && <Editor id={edited} whatIf={whatIf} close={() => setEdited(undefined)} />}
    </Frame>
  );
}

function Filters({
  address,
  go,
  namespaces,
}: {
  address: Address;
  go: Go;
  namespaces: readonly string[];
}): JSX.Element {
  const set =
    (key: keyof Address) =>
    ({ currentTarget }: { currentTarget: { value: string } }): void =>
      go({ [key]: currentTarget.value }, "replace");
  return (
    <search>
      <input
        id="search"
        type="search"
        aria-label="Search"
        placeholder="Search  /"
        spellcheck={false}
        value={address.search}
        onInput={set("search")}
      />
      <select aria-label="Namespace" value={address.namespace} onChange={set("namespace")}>
        <option value="">All namespaces</option>
        {namespaces.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <input
        type="search"
        aria-label="Labels"
        placeholder="app=web"
        spellcheck={false}
        value={address.labels}
        onInput={set("labels")}
      />
    </search>
  );
}
