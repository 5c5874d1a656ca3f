import { MutatingWebhookConfigurations, ValidatingWebhookConfigurations } from "../../api/generated/resources.ts";
import type {
  AdmissionWebhookClientConfig,
  MutatingWebhook,
  MutatingWebhookConfiguration,
} from "../../api/generated/types.ts";
import { checkDnsSubdomain } from "../../api/names.ts";
import type { Resource } from "../../api/resource.ts";
import { amend, amendEach, fill } from "../amend.ts";
import { AGE, count, NAME } from "../columns.ts";
import { type Field, validator } from "../field.ts";
import type { Kind } from "../kind.ts";
import { checkMatchConditions } from "./expressions.ts";
import { checkMatching, checkRule, MATCH_DEFAULTS, withScopes } from "./match-rules.ts";

/** A validating webhook is a mutating one without `reinvocationPolicy`. */
export type Webhook = MutatingWebhook;
export type WebhookConfiguration = MutatingWebhookConfiguration;

export const REVIEW_VERSIONS = ["v1", "v1beta1"];

function configurationKind(
  resource: Resource<WebhookConfiguration>,
  defaults: Partial<Webhook>,
): Kind<WebhookConfiguration> {
  const withDefaults = (webhook: Webhook): Webhook =>
    amend(fill(webhook, { ...MATCH_DEFAULTS, failurePolicy: "Fail", timeoutSeconds: 10, ...defaults }), {
      rules: withScopes(webhook.rules),
      clientConfig: amend(webhook.clientConfig, { service: fill(webhook.clientConfig.service, { port: 443 }) }),
    });
  return {
    resource,
    needsResourceVersion: true,
    defaults: (configuration) => amend(configuration, { webhooks: amendEach(configuration.webhooks, withDefaults) }),
    validate: validator((configuration) => {
      const names = new Set();
      configuration.at("webhooks").each((webhook) => checkWebhook(webhook, names));
    }),
    isNewGeneration: (configuration, old) => configuration.webhooks !== old.webhooks,
    columns: [NAME, count("Webhooks", ({ webhooks }) => webhooks?.length), AGE],
  };
}

export const MUTATING_WEBHOOKS = configurationKind(MutatingWebhookConfigurations, { reinvocationPolicy: "Never" });
export const VALIDATING_WEBHOOKS = configurationKind(ValidatingWebhookConfigurations, {});

function checkWebhook(webhook: Field<Webhook>, names: Set<unknown>): void {
  const isQualified = (name: string): string[] =>
    name.split(".").length < 3 ? ["should be a domain with at least three segments separated by dots"] : [];
  webhook.at("name").required().is(checkDnsSubdomain).is(isQualified).unique(names);
  webhook.at("rules").each(checkRule);
  webhook.at("failurePolicy").oneOf(["Fail", "Ignore"]);
  webhook.at("sideEffects").required("must specify one of None, NoneOnDryRun").oneOf(["None", "NoneOnDryRun"]);
  webhook.at("timeoutSeconds").between(1, 30, "the timeout value must be between 1 and 30 seconds");
  webhook.at("reinvocationPolicy").oneOf(["IfNeeded", "Never"]);
  checkMatching(webhook);
  checkClient(webhook.at("clientConfig"));
  checkMatchConditions(webhook.at("matchConditions"));
  const versions = webhook.at("admissionReviewVersions").required(`must specify one of ${REVIEW_VERSIONS.join(", ")}`);
  if (versions.value?.some((version) => REVIEW_VERSIONS.includes(version)) === false) {
    versions.invalid(`must include at least one of ${REVIEW_VERSIONS.join(", ")}`);
  }
}

function checkClient(client: Field<AdmissionWebhookClientConfig>): void {
  const { url, service } = client.value;
  if ((url === undefined) === (service === undefined)) client.missing("exactly one of url or service is required");
  client.at("url").ifSet(checkUrl);
  client.at("service").ifSet((reference) => {
    reference.at("name").required("service name is required");
    reference.at("namespace").required("service namespace is required");
    reference.at("port").between(1, 65535, "port is not valid: must be between 1 and 65535, inclusive");
    reference.at("path").is((path) => (/^(\/|$)/.test(path) ? [] : ["must start with a '/'"]));
  });
}

function checkUrl(url: Field<string>): void {
  const form = "; desired format: https://host[/path]";
  const {
    protocol = ":",
    host = "",
    username,
    search,
    hash,
  } = URL.canParse(url.value) ? new URL(url.value) : ({} as Partial<URL>);
  if (protocol !== "https:") url.invalid(`'https' is the only allowed URL scheme${form}`, protocol.slice(0, -1));
  if (!host) url.invalid(`host must be specified${form}`, host);
  if (username) url.invalid("user information is not permitted in the URL", username);
  if (hash) url.invalid("fragments are not permitted in the URL", hash.slice(1));
  if (search) url.invalid("query parameters are not permitted in the URL", search.slice(1));
}
