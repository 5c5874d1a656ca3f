// The one HTML document, for the dashboard and for reports.
import { createHash } from "node:crypto";
import type { Report } from "../../analysis/views/shapes.ts";

/** web/, which the build fills in. */
declare const PAGE_SCRIPT: string;
declare const PAGE_STYLE: string;

const [SCRIPT, STYLE] = [PAGE_SCRIPT, PAGE_STYLE];

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const escaped = (text: string): string => text.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Nothing runs but the page's own script, and nothing is fetched. */
export const POLICY = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; img-src data:; base-uri 'none'; form-action 'none'`;

const ICON = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M2 3v11h12V3" fill="none" stroke="#2f6fed" stroke-width="2"/><path d="M5 5h6v6H5z" fill="#2f6fed"/></svg>')}`;

function documentOf(head: string, body: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${head}
<link rel="icon" href="${ICON}">
<style>${STYLE}</style>
</head>
<body>
${body}
<script>${SCRIPT}</script>
</body>
</html>`;
}

export function pageOf(): string {
  return documentOf("<title>Berth</title>", "<noscript>The dashboard needs JavaScript.</noscript>");
}

/** `text` is what stays in sight where scripts are barred, as they are in some CI systems' viewers. */
export function reportPageOf(report: Report, text: string): string {
  const data = JSON.stringify(report).replaceAll("<", "\\u003c");
  return documentOf(
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n<title>${escaped(report.title)} · Berth</title>`,
    `<pre id="text">${escaped(text)}</pre>\n<script type="application/json" id="report">${data}</script>`,
  );
}
