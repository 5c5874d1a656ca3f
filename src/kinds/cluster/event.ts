import { Events, EventsEvents } from "../../api/generated/resources.ts";
import type { Event, EventsEvent, ObjectReference } from "../../api/generated/types.ts";
import { checkLabelKey, checkPathSegment } from "../../api/names.ts";
import { ageSince, NAME, text, wide } from "../columns.ts";
import { type Field, validator } from "../field.ts";
import type { Kind } from "../kind.ts";
import { otherVersion } from "../other-version.ts";

const REFERENCE_FIELDS = ["kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath"] as const;

function checkEvent(event: Field<Event>): void {
  const { metadata, involvedObject, eventTime } = event.value;
  const { namespace = "" } = involvedObject;
  const homes = namespace ? [namespace] : eventTime ? ["default", "kube-system"] : ["default"];
  if (!homes.includes(metadata.namespace ?? "") && !(eventTime && namespace)) {
    event.at("involvedObject").child("namespace", namespace).invalid("does not match event.namespace");
  }
  if (!eventTime) return;
  const checkShort = (key: "reportingInstance" | "action" | "reason", most: number): void => {
    if ((event.at(key).required().value?.length ?? 0) > most)
      event.at(key).invalid(`can have at most ${most} characters`, "");
  };
  event.child("reportingComponent", event.value.reportingComponent || undefined).required();
  event.at("reportingComponent").or("").is(checkLabelKey);
  for (const key of ["reportingInstance", "action", "reason"] as const) checkShort(key, 128);
  if ((event.value.message?.length ?? 0) > 1024) event.at("message").invalid("can have at most 1024 characters", "");
}

const firstSeen = ({ firstTimestamp, eventTime }: Event): string | undefined => firstTimestamp ?? eventTime;

const referenceFields = <T>(prefix: string, of: (event: T) => ObjectReference): Record<string, (event: T) => string> =>
  Object.fromEntries(REFERENCE_FIELDS.map((key) => [`${prefix}.${key}`, (event: T) => of(event)[key] ?? ""]));

export const event: Kind<Event> = {
  resource: Events,
  createsOnUpdate: true,
  checkName: checkPathSegment,
  validate: validator(checkEvent),
  columns: [
    text("Last Seen", (it, now) => ageSince(it.series?.lastObservedTime ?? it.lastTimestamp ?? firstSeen(it), now)),
    text("Type", ({ type }) => type ?? ""),
    text("Reason", ({ reason }) => reason ?? ""),
    text("Object", ({ involvedObject: { kind = "", name } }) => kind.toLowerCase() + (name ? `/${name}` : "")),
    wide("Subobject", ({ involvedObject }) => involvedObject.fieldPath ?? ""),
    wide("Source", ({ source, reportingComponent, reportingInstance }) => {
      const [component, host] = [source.component || reportingComponent || "", source.host || reportingInstance];
      return host ? `${component}, ${host}` : component;
    }),
    text("Message", ({ message }) => message?.trim() ?? ""),
    wide("First Seen", (it, now) => ageSince(firstSeen(it), now)),
    wide("Count", ({ series, count }) => series?.count ?? count ?? 1),
    { ...NAME, wide: true },
  ],
  fields: {
    ...referenceFields<Event>("involvedObject", ({ involvedObject }) => involvedObject),
    reason: ({ reason }) => reason ?? "",
    reportingComponent: ({ reportingComponent }) => reportingComponent ?? "",
    source: ({ source, reportingComponent }) => source.component ?? reportingComponent ?? "",
    type: ({ type }) => type ?? "",
  },
};

/** The fields that events.k8s.io has under other names. */
const RENAMED = {
  involvedObject: "regarding",
  message: "note",
  source: "deprecatedSource",
  firstTimestamp: "deprecatedFirstTimestamp",
  lastTimestamp: "deprecatedLastTimestamp",
  count: "deprecatedCount",
  reportingComponent: "reportingController",
} satisfies Partial<Record<keyof Event, keyof EventsEvent>>;

function renaming<From extends object, To>(pairs: (readonly [string, string])[]): (from: From) => To {
  const names = new Map(pairs);
  return (from) => Object.fromEntries(Object.entries(from).map(([key, value]) => [names.get(key) ?? key, value])) as To;
}

export const eventsEvent: Kind<EventsEvent> = {
  ...otherVersion(
    EventsEvents,
    event,
    renaming<EventsEvent, Event>(Object.entries(RENAMED).map(([core, renamed]) => [renamed, core])),
    renaming<Event, EventsEvent>(Object.entries(RENAMED)),
  ),
  createsOnUpdate: true,
  fields: {
    ...referenceFields<EventsEvent>("regarding", ({ regarding }) => regarding),
    reason: ({ reason }) => reason ?? "",
    reportingController: ({ reportingController }) => reportingController ?? "",
    type: ({ type }) => type ?? "",
  },
};
