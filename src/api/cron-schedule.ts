// A CronJob's schedule. Kubernetes' dialect differs from croner's in its corners, so it is read here, with upstream's
// complaints, and croner gets plain lists of numbers.

export class ScheduleError extends Error {}

export type Schedule =
  { readonly everySeconds: number } | { readonly pattern: string; readonly timeZone: string | undefined };

interface Field {
  readonly min: number;
  readonly max: number;
  /** The names of the values from `min` on. */
  readonly names?: string;
}

const FIELDS: readonly Field[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec" },
  { min: 0, max: 6, names: "sun mon tue wed thu fri sat" },
];

const DESCRIPTORS: Readonly<Record<string, string>> = {
  "@yearly": "0 0 1 1 *",
  "@annually": "0 0 1 1 *",
  "@monthly": "0 0 1 * *",
  "@weekly": "0 0 * * 0",
  "@daily": "0 0 * * *",
  "@midnight": "0 0 * * *",
  "@hourly": "0 * * * *",
};

const UNIT_SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 1e-3, us: 1e-6, µs: 1e-6, ns: 1e-9 };

function fail(message: string): never {
  throw new ScheduleError(message);
}

/** Throws ScheduleError, with the text that the API server gives. */
export function parseSchedule(text: string): Schedule {
  if (text === "") fail("empty spec string");
  const [, timeZone, spec = ""] = /^(?:(?:CRON_)?TZ=(\S*) +)?(.*)$/s.exec(text) ?? [];
  if (spec.startsWith("@every ")) return { everySeconds: secondsIn(spec) };
  if (spec.startsWith("@")) return { pattern: DESCRIPTORS[spec] ?? fail(`unrecognized descriptor: ${spec}`), timeZone };
  const parts = spec.match(/\S+/g) ?? [];
  if (parts.length !== FIELDS.length) fail(`expected exactly 5 fields, found ${parts.length}: [${parts.join(" ")}]`);
  return { pattern: FIELDS.map((field, at) => listOf(parts[at] ?? "", field)).join(" "), timeZone };
}

function secondsIn(descriptor: string): number {
  const duration = descriptor.slice("@every ".length);
  const terms = [...duration.matchAll(/(\d+\.?\d*|\.\d+)([a-zµ]*)/gy)];
  const complain = (what: string): never => fail(`failed to parse duration ${descriptor}: time: ${what} "${duration}"`);
  if (!duration || terms.map(([term]) => term).join("") !== duration) complain("invalid duration");
  let seconds = 0;
  for (const [, amount, unit] of duration === "0" ? [] : terms) {
    if (!unit) complain("missing unit in duration");
    const isKnown = Object.hasOwn(UNIT_SECONDS, unit ?? "");
    seconds +=
      Number(amount) * (isKnown ? (UNIT_SECONDS[unit ?? ""] ?? 0) : complain(`unknown unit "${unit}" in duration`));
  }
  return Math.max(1, Math.floor(seconds));
}

/** A star stays one, because a day of the month and a day of the week are alternatives only when neither is a star. */
function listOf(text: string, field: Field): string {
  const ranges = text.split(",").filter((range) => range !== "");
  const values = new Set(ranges.flatMap((range) => valuesOf(range, field)));
  return ranges.some((range) => /^[*?](\/1)?$/.test(range)) ? "*" : [...values].join();
}

function valuesOf(range: string, field: Field): number[] {
  const [span = "", stepText, ...moreSteps] = range.split("/");
  const [low = "", high, ...moreBounds] = span.split("-");
  const isStar = low === "*" || low === "?";
  const first = isStar ? field.min : numberIn(low, field);
  if (!isStar && moreBounds.length > 0) fail(`too many hyphens: ${range}`);
  const openEnd = isStar || stepText !== undefined ? field.max : first;
  const last = isStar || high === undefined ? openEnd : numberIn(high, field);
  if (moreSteps.length > 0) fail(`too many slashes: ${range}`);
  const step = stepText === undefined ? 1 : numberIn(stepText);
  if (first < field.min) fail(`beginning of range (${first}) below minimum (${field.min}): ${range}`);
  if (last > field.max) fail(`end of range (${last}) above maximum (${field.max}): ${range}`);
  if (first > last) fail(`beginning of range (${first}) beyond end of range (${last}): ${range}`);
  if (step === 0) fail(`step of range should be a positive number: ${range}`);
  return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, at) => first + at * step);
}

function numberIn(text: string, field?: Field): number {
  const named = field?.names?.split(" ").indexOf(text.toLowerCase()) ?? -1;
  if (field && named >= 0) return field.min + named;
  if (!/^[-+]?\d+$/.test(text)) {
    fail(`failed to parse int from ${text}: strconv.Atoi: parsing ${JSON.stringify(text)}: invalid syntax`);
  }
  return Number(text) < 0 ? fail(`negative number (${text}) not allowed: ${text}`) : Number(text);
}
