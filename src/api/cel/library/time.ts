import { hasFormat, parseDuration } from "../../formats.ts";
import { type Boxed, DURATION, fail, INT, STRING, TIMESTAMP } from "../values.ts";
import { cannotConvert } from "./core.ts";
import { checkedInt, type Overload, overload } from "./overload.ts";

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const [FIRST_SECOND, LAST_SECOND] = [-62_135_596_800n, 253_402_300_799n];

const timestamp = (nanos: bigint): Boxed<bigint> =>
  nanos / SECOND < FIRST_SECOND || nanos / SECOND > LAST_SECOND ? fail("timestamp overflow") : TIMESTAMP.of(nanos);
const duration = (nanos: bigint): Boxed<bigint> => DURATION.of(checkedInt(nanos));

export function parseTimestamp(text: string): Boxed<bigint> {
  const ms = hasFormat(text, "date-time") ? Date.parse(text.toUpperCase()) : Number.NaN;
  return Number.isNaN(ms) ? cannotConvert(STRING, TIMESTAMP) : TIMESTAMP.of(BigInt(ms) * MILLISECOND);
}

/** A date whose UTC fields show the time in a zone, which is a name or an offset such as `+05:30`. */
function localDate(nanos: bigint, zone = "+00:00"): Date {
  const instant = new Date(Number(nanos / MILLISECOND));
  const [, sign, hours = 0, minutes = 0] =
    /([-+])(\d\d):(\d\d)/.exec(zone.includes(":") ? zone : offsetOf(zone, instant)) ?? [];
  return new Date(instant.getTime() + (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes)));
}

function offsetOf(timeZone: string, instant: Date): string {
  try {
    return instant.toLocaleString("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return fail(`unknown time zone ${timeZone}`);
  }
}

const DATE_PARTS: Readonly<Record<string, (date: Date) => number>> = {
  FullYear: (date) => date.getUTCFullYear(),
  Month: (date) => date.getUTCMonth(),
  Date: (date) => date.getUTCDate(),
  DayOfMonth: (date) => date.getUTCDate() - 1,
  DayOfWeek: (date) => date.getUTCDay(),
  DayOfYear: (date) => Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear())) / 86_400_000),
  Hours: (date) => date.getUTCHours(),
  Minutes: (date) => date.getUTCMinutes(),
  Seconds: (date) => date.getUTCSeconds(),
  Milliseconds: (date) => date.getUTCMilliseconds(),
};

const UNITS = { Hours: 3600n * SECOND, Minutes: 60n * SECOND, Seconds: SECOND, Milliseconds: MILLISECOND };

export const timeLibrary = (): Overload[] => [
  overload("timestamp", [STRING], TIMESTAMP, parseTimestamp),
  overload("timestamp", [INT], TIMESTAMP, (seconds) => timestamp(seconds * SECOND)),
  overload("timestamp", [TIMESTAMP], TIMESTAMP, timestamp),
  overload("duration", [STRING], DURATION, (text) => duration(parseDuration(text) ?? cannotConvert(STRING, DURATION))),
  overload("duration", [DURATION], DURATION, duration),
  overload("int", [TIMESTAMP], INT, (nanos) => nanos / SECOND),
  overload("int", [DURATION], INT, (nanos) => nanos),
  overload("string", [TIMESTAMP], STRING, (nanos) =>
    localDate(nanos)
      .toISOString()
      .replace(/\.?0*Z$/, "Z"),
  ),
  overload("string", [DURATION], STRING, (nanos) => `${Number(nanos) / 1e9}s`),
  overload("_+_", [TIMESTAMP, DURATION], TIMESTAMP, (a, b) => timestamp(a + b)),
  overload("_+_", [DURATION, TIMESTAMP], TIMESTAMP, (a, b) => timestamp(a + b)),
  overload("_+_", [DURATION, DURATION], DURATION, (a, b) => duration(a + b)),
  overload("_-_", [TIMESTAMP, DURATION], TIMESTAMP, (a, b) => timestamp(a - b)),
  overload("_-_", [TIMESTAMP, TIMESTAMP], DURATION, (a, b) => duration(a - b)),
  overload("_-_", [DURATION, DURATION], DURATION, (a, b) => duration(a - b)),
  ...Object.entries(UNITS).map(([unit, size]) => overload(`.get${unit}`, [DURATION], INT, (nanos) => nanos / size)),
  ...Object.entries(DATE_PARTS).flatMap(([part, read]) => [
    overload(`.get${part}`, [TIMESTAMP], INT, (nanos) => BigInt(read(localDate(nanos)))),
    overload(`.get${part}`, [TIMESTAMP, STRING], INT, (nanos, zone) => BigInt(read(localDate(nanos, zone)))),
  ]),
];
