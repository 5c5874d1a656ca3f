import { Events, Pods } from "../../src/api/generated/resources.ts";
import { deployment } from "./cluster.ts";

/** A workload named web, of any kind that has a selector. `annotations` go on its pods. */
export function workload(kind, spec = {}, podSpec = {}, annotations = undefined) {
  const { selector, template } = deployment("web", 0, podSpec).spec;
  const metadata = { ...template.metadata, annotations };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { name: "web" },
    spec: { selector, template: { ...template, metadata }, ...spec },
  };
}

export const image = (name) => ({ containers: [{ name: "app", image: name }] });

export const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

export const reasonsOf = ({ status }) =>
  Object.fromEntries(status.conditions?.map(({ type, reason }) => [type, reason]) ?? []);

export function messagesFrom(cluster, component) {
  cluster.events.flush();
  return cluster.store.list(Events).flatMap(({ source, message }) => (source.component === component ? message : []));
}

/** Gathers `+name` for each pod that comes from now on, and `-name` for each that goes. */
export function comingsAndGoings({ store }) {
  const log = [];
  store.onWrite(Pods, (before, after) => {
    if (!before || !after) log.push(after ? `+${after.metadata.name}` : `-${before.metadata.name}`);
  });
  return log;
}
