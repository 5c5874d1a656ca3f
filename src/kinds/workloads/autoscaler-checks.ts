import type * as T from "../../api/generated/types.ts";
import { checkDnsLabel, checkPathSegment } from "../../api/names.ts";
import { compareQuantities } from "../../api/quantity.ts";
import { checkContainerResourceName } from "../amounts.ts";
import type { Field } from "../field.ts";

/** Each type of metric has its source in the field of the same name. */
export const METRIC_SOURCES = {
  Object: "object",
  External: "external",
  Pods: "pods",
  Resource: "resource",
  ContainerResource: "containerResource",
} as const;

const POSITIVE = "must be greater than 0";

function checkReference(reference: Field<T.CrossVersionObjectReference>, needsGroup: boolean): void {
  const { apiVersion = "", kind } = reference.value;
  reference.at("kind").required().is(checkPathSegment);
  reference.at("name").required().is(checkPathSegment);
  const version = reference.child("apiVersion", apiVersion);
  if (apiVersion.split("/").length > 2) version.invalid(`unexpected GroupVersion string: ${apiVersion}`);
  else if (needsGroup && kind !== "ReplicationController" && !/^.+\//.test(apiVersion))
    version.invalid("apiVersion must specify API group");
}

function checkTarget(target: Field<T.MetricTarget>): void {
  const type = target.at("type");
  type.required("must specify a metric target type");
  if (!["Utilization", "Value", "AverageValue"].includes(type.value))
    type.invalid("must be either Utilization, Value, or AverageValue");
  for (const key of ["value", "averageValue"] as const) {
    target.at(key).is((amount) => (compareQuantities(amount, "0") > 0 ? [] : ["must be positive"]));
  }
  target.at("averageUtilization").atLeast(1, POSITIVE);
}

function checkNamedMetric(source: Field<T.PodsMetricSource>): void {
  source.at("metric").at("name").required("must specify a metric name").is(checkPathSegment);
  checkTarget(source.at("target"));
}

function checkResourceTarget(target: Field<T.MetricTarget>): void {
  const { averageUtilization, averageValue } = target.value;
  if (averageUtilization === undefined && !averageValue)
    target.at("averageUtilization").missing("must set either a target raw value or a target utilization");
  if (averageUtilization !== undefined && averageValue)
    target.at("averageValue").forbidden("may not set both a target raw value and a target utilization");
}

function checkSources(metric: Field<Partial<T.MetricSpec>>): void {
  metric.at("object").ifSet((source) => {
    checkReference(source.at("describedObject"), false);
    checkNamedMetric(source);
    if (!source.value.target.value)
      source.at("target").at("averageValue").required("must set either a target value or averageValue");
  });
  metric.at("external").ifSet((source) => {
    const { value, averageValue } = source.value.target;
    checkNamedMetric(source);
    if (!value)
      source.at("target").at("averageValue").required("must set either a target value for metric or a per-pod target");
    else if (averageValue)
      source.at("target").at("value").forbidden("may not set both a target value for metric and a per-pod target");
  });
  metric.at("pods").ifSet((source) => {
    checkNamedMetric(source);
    source.at("target").at("averageValue").required("must specify a positive target averageValue");
  });
  metric.at("resource").ifSet((source) => {
    source.at("name").required("must specify a resource name");
    checkTarget(source.at("target"));
    checkResourceTarget(source.at("target"));
  });
  metric.at("containerResource").ifSet((source) => {
    source.at("name").required("must specify a resource name").is(checkContainerResourceName);
    source.at("container").required("must specify a container").is(checkDnsLabel);
    checkTarget(source.at("target"));
    checkResourceTarget(source.at("target"));
  });
}

function checkMetric(metric: Field<T.MetricSpec>): void {
  const type = metric.at("type");
  const types = Object.keys(METRIC_SOURCES).sort();
  type.required("must specify a metric source type");
  type.oneOf(types);
  const present = Object.values(METRIC_SOURCES).filter((key) => metric.value[key]);
  const [first] = present;
  if (first) checkSources(metric.holding({ [first]: metric.value[first] }));
  const wanted = Object.entries(METRIC_SOURCES).find(([name]) => name === type.value)?.[1];
  if (wanted) metric.at(wanted).required("must populate information for the given metric source");
  if (present.length < 2) return;
  for (const key of present) if (key !== wanted) metric.at(key).forbidden("must populate the given metric source only");
}

function checkScalingRules(rules: Field<T.HPAScalingRules>): void {
  rules.at("stabilizationWindowSeconds").atLeast(0, "must be greater than or equal to zero");
  rules.at("stabilizationWindowSeconds").atMost(3600);
  rules.at("selectPolicy").oneOf(["Disabled", "Max", "Min"]);
  rules
    .at("policies")
    .required("must specify at least one Policy")
    .each((policy) => {
      policy.at("type").oneOf(["Percent", "Pods"]);
      for (const key of ["value", "periodSeconds"] as const) policy.at(key).atLeast(1, "must be greater than zero");
      policy.at("periodSeconds").atMost(1800);
    });
}

export function checkAutoscalerSpec(spec: Field<T.HorizontalPodAutoscalerSpec>): void {
  const { minReplicas = 1, metrics } = spec.value;
  spec.at("minReplicas").atLeast(1);
  spec.at("maxReplicas").atLeast(1, POSITIVE);
  spec.at("maxReplicas").atLeast(minReplicas, "must be greater than or equal to `minReplicas`");
  checkReference(spec.at("scaleTargetRef"), true);
  spec.at("metrics").each(checkMetric);
  if (minReplicas === 0 && !metrics?.some(({ type }) => type === "Object" || type === "External")) {
    spec
      .at("metrics")
      .forbidden("must specify at least one Object or External metric to support scaling to zero replicas");
  }
  for (const key of ["scaleUp", "scaleDown"] as const) spec.at("behavior").at(key).ifSet(checkScalingRules);
}
