import type { GroupSummary } from "../analysis/explain/groups.ts";
import { sumOf } from "../base/collections.ts";
import { counted } from "../base/wording.ts";
import { paint, printable, terminalWidth, widthOf } from "./terminal.ts";

const MOST_GROUPS = 6;
const NAMES_WIDTH = 36;

/** `n1, n2, +14`: as many names as are short enough, and at least one. */
export function someNames(names: readonly string[], count = names.length): string {
  let shown = 1;
  while (shown < names.length && names.slice(0, shown + 1).join(", ").length <= NAMES_WIDTH) shown++;
  const more = shown < count ? [`+${count - shown}`] : [];
  return printable([...names.slice(0, shown), ...more].join(", "));
}

/** Lines with a dim remark each, in one column as far as the terminal's width lets them be. */
export function withRemarks(rows: readonly (readonly [line: string, remark?: string | undefined])[]): string[] {
  const fitting = rows.filter(([line, remark]) => remark && widthOf(line) + 2 + remark.length <= terminalWidth());
  const room = terminalWidth() - 2 - Math.max(0, ...fitting.map(([, remark = ""]) => remark.length));
  const column = Math.max(0, ...fitting.map(([line]) => widthOf(line)).filter((width) => width <= room));
  return rows.map(([line, remark]) =>
    remark ? `${line}${" ".repeat(Math.max(0, column - widthOf(line)))}  ${paint("dim", remark)}` : line,
  );
}

/** A line for each cause of each group: `2 nodes  already hold a pod with app=web (…)  n1, n2`. */
export function nodeGroupLines(groups: readonly GroupSummary[], indent = "    ", most = MOST_GROUPS): string[] {
  const shown = groups.length > most + 1 ? groups.slice(0, most) : groups;
  const rest = groups.slice(shown.length);
  const label = (count: number): string => counted(count, "node ", "nodes");
  const width = Math.max(
    ...[...shown.map(({ count }) => count), sumOf(rest, ({ count }) => count)].map((count) => label(count).length),
  );
  const line = (count: number | undefined, text: string): string =>
    `${indent}${(count === undefined ? "and" : label(count)).padStart(width)}  ${printable(text)}`;
  const rows = shown.flatMap(({ count, nodes, causes }) =>
    causes.map(({ text }, at) =>
      at === 0 ? ([line(count, text), someNames(nodes, count)] as const) : ([line(undefined, text)] as const),
    ),
  );
  const others = `fail in ${rest.length} other ways, each for at least ${counted(rest[0]?.causes.length ?? 0, "reason")}`;
  return [
    ...withRemarks(rows),
    ...(rest.length > 0
      ? [
          line(
            sumOf(rest, ({ count }) => count),
            others,
          ),
        ]
      : []),
  ];
}
