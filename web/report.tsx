import type { JSX } from "preact";
import type { ObjectId, Report } from "../src/analysis/views/shapes.ts";
import { useAddress } from "./address.ts";
import { CardView } from "./cards.tsx";
import { Frame, Notes, viewOf } from "./frame.tsx";
import { Inspector, WaitingList } from "./inspector.tsx";
import { ClusterMap } from "./map.tsx";
import { Wiring } from "./wiring.tsx";

const VIEWS = ["findings", "map", "wiring"];
const ABSENCE = "A report holds only some of the answers. For all of them, run berth ui on the same inputs.";

export function ReportPage({ report }: { report: Report }): JSX.Element {
  const { title, verdict, cards, overview, map, wiring, inspections } = report;
  const [address, go] = useAddress();
  const view = viewOf(VIEWS, address);
  const picking = { picked: address.pick, pick: (pick: ObjectId): void => go({ pick }) };
  const inspection = inspections.find(({ id }) => id === address.pick) ?? { type: "absent", id: address.pick };
  return (
    <Frame views={VIEWS} {...{ title, overview, address, go }}>
      {view === "findings" && (
        <main class="page findings">
          <CardView card={verdict} />
          <Notes notes={overview.notes} />
          {cards.map((card, at) => (
            <CardView key={at} card={card} />
          ))}
        </main>
      )}
      {view === "map" && (
        <div class="page split">
          <aside>
            <WaitingList waiting={map.waiting} {...picking} />
            {address.pick && (
              <Inspector inspection={inspection} isHeatMap={map.isHeatMap} absence={ABSENCE} {...picking} />
            )}
          </aside>
          <main>
            <ClusterMap map={map} pod={inspection.type === "pod" ? inspection : undefined} {...picking} />
          </main>
        </div>
      )}
      {view === "wiring" && (
        <main class="page">
          <Wiring wiring={wiring} />
        </main>
      )}
    </Frame>
  );
}
