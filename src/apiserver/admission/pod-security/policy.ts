import { type FieldError, invalid } from "../../../api/field-error.ts";
import type { PodSpec } from "../../../api/generated/types.ts";
import type { Labels } from "../../../api/object.ts";
import { memoize, memoizeWith } from "../../../base/memoize.ts";
import type { FailedCheck } from "../refusal.ts";
import { BASELINE } from "./baseline.ts";
import { RESTRICTED } from "./restricted.ts";

const PREFIX = "pod-security.kubernetes.io/";
const LEVELS = ["privileged", "baseline", "restricted"];
const VERSION = /^(latest|v1\.(0|[1-9]\d*))$/;

/** A level of the Pod Security Standards at one version. */
export interface Standard {
  /** 0 for privileged, 1 for baseline, 2 for restricted. */
  readonly strictness: number;
  readonly version: number;
  /** `restricted:latest`. */
  readonly title: string;
}

function standardOf(labels: Labels, mode: string): Standard {
  const { [PREFIX + mode]: level = "privileged", [`${PREFIX}${mode}-version`]: version = "latest" } = labels;
  // A level that cannot be read fails closed.
  const strictness = LEVELS.includes(level) ? LEVELS.indexOf(level) : LEVELS.length - 1;
  return {
    strictness,
    version: Number(VERSION.exec(version)?.[2] ?? Infinity),
    title: `${LEVELS[strictness]}:${version}`,
  };
}

/** What a namespace's labels ask for. Unless they say otherwise, what is enforced is also warned of. */
export const policyOf = memoize((labels: Labels): { enforce: Standard; warn: Standard } => {
  const enforce = standardOf(labels, "enforce");
  return { enforce, warn: `${PREFIX}warn` in labels ? standardOf(labels, "warn") : enforce };
});

export function policyErrors(labels: Labels): FieldError[] {
  return ["enforce", "audit", "warn"].flatMap((mode) => {
    const check = (key: string, holds: (value: string) => boolean, detail: string): FieldError[] => {
      const value = labels[key];
      return value === undefined || holds(value) ? [] : [invalid(`metadata.labels[${key}]`, value, detail)];
    };
    return [
      ...check(PREFIX + mode, (level) => LEVELS.includes(level), `must be one of ${LEVELS.join(", ")}`),
      ...check(`${PREFIX}${mode}-version`, (version) => VERSION.test(version), 'must be "latest" or "v1.x"'),
    ];
  });
}

export const failedChecks = memoizeWith(
  (spec: PodSpec, annotations: Labels | undefined, { strictness, version }: Standard): readonly FailedCheck[] => {
    const checks = [BASELINE, RESTRICTED]
      .slice(0, strictness)
      .flat()
      .filter(({ since = 0 }) => since <= version);
    return checks
      .filter(({ id }) => !checks.some(({ replaces }) => replaces === id))
      .flatMap(({ id, judge }) => {
        const failure = judge({ spec, annotations: annotations ?? {}, version });
        return failure ? { check: id, reason: failure[0], detail: failure[1] } : [];
      });
  },
);
