import { spawnSync } from "node:child_process";
import { basename, join, resolve } from "node:path";
import { KUBERNETES_VERSION } from "../../api/well-known.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Document } from "../../cluster/document.ts";
import { InputError } from "./input-error.ts";
import { documentsIn, objectsIn, parseText } from "./text.ts";

export interface ChartOptions {
  readonly namespace?: string | undefined;
  /** By default, the name of the chart's folder. */
  readonly release?: string | undefined;
  readonly values?: readonly string[] | undefined;
  readonly set?: readonly string[] | undefined;
}

/** What `helm install` would apply, each object under the name of its template. */
export async function renderChart(folder: string, options: ChartOptions): Promise<Document[]> {
  const { namespace = "default", values = [], set = [] } = options;
  const release =
    options.release ??
    basename(resolve(folder))
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "-")
      .replace(/^-|-$/g, "");
  const output = outputOf(folder, "helm", [
    ...[
      "template",
      "--include-crds",
      "--skip-tests",
      `--kube-version=${KUBERNETES_VERSION}`,
      `--namespace=${namespace}`,
    ],
    ...values.map((file) => `--values=${file}`),
    ...set.map((setting) => `--set=${setting}`),
    ...["--", release, resolve(folder)],
  ]);
  return (await parseText(output, `what helm made of ${folder}`)).flatMap((parsed) => {
    const name = join(folder, ...(parsed.template?.split("/").slice(1) ?? []));
    return objectsIn(parsed, { type: "rendered", name });
  });
}

export function renderKustomization(folder: string): Promise<Document[]> {
  return documentsIn(outputOf(folder, "kubectl", ["kustomize", resolve(folder)]), { type: "rendered", name: folder });
}

function outputOf(folder: string, program: string, args: readonly string[]): Buffer {
  const { error, status, stdout, stderr } = spawnSync(program, args, { maxBuffer: LIMITS.inputBytes });
  if (error) throw new InputError(folder, undefined, `it needs ${program}, which could not be run (${error.message})`);
  if (status !== 0)
    throw new InputError(folder, undefined, `${program} could not render it:\n${stderr.toString().trim()}`);
  return stdout;
}
