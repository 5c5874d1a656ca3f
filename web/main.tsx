import { render } from "preact";
import { Dashboard } from "./dashboard.tsx";
import { ReportPage } from "./report.tsx";
import { keepToken } from "./server.ts";

const report = document.getElementById("report")?.textContent;
document.getElementById("text")?.remove();
if (!report) {
  keepToken();
  addEventListener("hashchange", keepToken);
}
render(
  report ? <ReportPage report={JSON.parse(report)} /> : <Dashboard />,
  document.body.appendChild(document.createElement("div")),
);
