import { Services } from "../../api/generated/resources.ts";
import type { Container, EnvVarSource } from "../../api/generated/types.ts";
import { amountOf, dataOf, fieldOf, type PodFacts } from "./pod-facts.ts";

export type Environment = ReadonlyMap<string, string>;

/** Replaces each `$(NAME)` that is known. `$$` stands for one dollar sign. */
export function expand(text: string, environment: Environment): string {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (all, name?: string) =>
    name === undefined ? "$" : (environment.get(name) ?? all),
  );
}

/** Later sources win: Services, then `envFrom`, then `env`. It throws when something that it needs is missing. */
export function environmentOf(container: Container, facts: PodFacts): Environment {
  const environment = new Map(facts.pod.spec.enableServiceLinks === false ? [] : serviceLinks(facts));
  for (const { prefix = "", configMapRef, secretRef } of container.envFrom ?? []) {
    const { name, optional } = secretRef ?? configMapRef ?? {};
    for (const [key, value] of dataOf(facts, secretRef ? "secret" : "configmap", name, optional))
      environment.set(prefix + key, `${value}`);
  }
  for (const { name, value = "", valueFrom } of container.env ?? []) {
    const found = valueFrom ? valueFromSource(valueFrom, container, facts) : expand(value, environment);
    if (found !== undefined) environment.set(name, found);
  }
  return environment;
}

function valueFromSource(source: EnvVarSource, container: Container, facts: PodFacts): string | undefined {
  const { fieldRef, resourceFieldRef, configMapKeyRef, secretKeyRef } = source;
  if (fieldRef) return fieldOf(facts, fieldRef);
  if (resourceFieldRef) return amountOf(facts, resourceFieldRef, container);
  const { name, key = "", optional } = secretKeyRef ?? configMapKeyRef ?? {};
  const value = dataOf(facts, secretKeyRef ? "secret" : "configmap", name, optional).get(key);
  if (value || optional) return value?.toString();
  throw new Error(
    `couldn't find key ${key} in ${secretKeyRef ? "Secret" : "ConfigMap"} ${facts.pod.metadata.namespace}/${name}`,
  );
}

/** The API's own Service is left out, because pods cannot reach it. */
function serviceLinks({ pod, store }: PodFacts): [string, string][] {
  const shout = (name: string): string => name.toUpperCase().replaceAll("-", "_");
  return store
    .list(Services, pod.metadata.namespace)
    .flatMap(({ metadata, spec: { clusterIP, ports = [] } }): [string, string][] => {
      if (!clusterIP || clusterIP === "None" || metadata.name === "kubernetes") return [];
      const stem = `${shout(metadata.name)}_SERVICE`;
      const named = ports.flatMap(({ name, port }): [string, string][] =>
        name ? [[`${stem}_PORT_${shout(name)}`, `${port}`]] : [],
      );
      return [[`${stem}_HOST`, clusterIP], [`${stem}_PORT`, `${ports[0]?.port}`], ...named];
    });
}
