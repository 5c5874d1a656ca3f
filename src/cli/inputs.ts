// The one way in for every command: the flags that name inputs, and the reading of them.
import { type Command, InvalidArgumentError } from "commander";
import { UserError } from "../base/user-error.ts";
import type { ControlPlaneOptions } from "../cluster/control-plane.ts";
import type { Document } from "../cluster/document.ts";
import type { NodePool } from "../cluster/node-pool.ts";
import { documentsOfPools, parsePool } from "../cluster/pool-notation.ts";
import { readFiles } from "../host/inputs/files.ts";
import type { ChartOptions } from "../host/inputs/render.ts";

export interface FileFlags extends ChartOptions {
  readonly filename?: readonly string[] | undefined;
  readonly pool?: readonly NodePool[] | undefined;
  readonly schedulerConfig?: string | undefined;
  readonly seed?: number | undefined;
}

export interface ClusterFlags {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  readonly offline?: boolean | undefined;
}

export interface InputFlags extends FileFlags, ClusterFlags {}

export interface Inputs {
  /** What a live cluster or a snapshot holds: all of it fact, and all of its namespaces. Empty without one. */
  readonly state: readonly Document[];
  /** The nodes of `--pool`, then the files. */
  readonly documents: readonly Document[];
  readonly pools: readonly NodePool[];
  /** For objects that name none: that of `-n`, or of the context. */
  readonly namespace: string | undefined;
  /** To make the cluster with. */
  readonly options: Pick<ControlPlaneOptions, "now" | "seed" | "schedulerConfig">;
  /** What limits the answer, in whole sentences: files passed over, kinds that could not be listed, another version. */
  readonly notes: readonly string[];
}

/** For an option that may be given several times. */
export const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

export function addFileFlags(command: Command): Command {
  return command
    .option(
      "-f, --filename <path>",
      "a file, folder, chart, kustomization or snapshot, or - for stdin (repeatable)",
      repeated,
    )
    .option("-n, --namespace <name>", "the namespace of objects that name none")
    .option(
      "--pool <nodes>",
      "add nodes, as in gpu:3,cpu=16,memory=64Gi,zones=a+b,label:disk=ssd,taint:gpu:NoSchedule (repeatable)",
      (text, earlier: readonly NodePool[] = []) => [...earlier, parsePool(text)],
    )
    .option("--values <file>", "values for a chart (repeatable)", repeated)
    .option("--set <key=value>", "one value for a chart (repeatable)", repeated)
    .option("--release <name>", "the release name for a chart (default: its folder's name)")
    .option("--scheduler-config <file>", "a KubeSchedulerConfiguration")
    .option("--seed <number>", "decides ties between equally good nodes", wholeNumber);
}

export function addClusterFlags(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "read the cluster that this file names")
    .option("--context <name>", "read the cluster of this kubeconfig context");
}

export function addInputFlags(command: Command): Command {
  return addClusterFlags(addFileFlags(command)).option(
    "--offline",
    "as kubectl berth: do not read the current cluster",
  );
}

/** Reads all but a live cluster. No input at all is no error here. */
export async function readFileInputs(flags: FileFlags): Promise<Inputs> {
  const { filename = [], pool: pools = [], namespace, seed } = flags;
  const { documents, snapshots, notes } = await readFiles(filename, flags);
  const [snapshot] = snapshots;
  return {
    state: snapshot ? documents.filter(({ source }) => source.type === "snapshot") : [],
    documents: [...documentsOfPools(pools), ...documents.filter(({ source }) => source.type !== "snapshot")],
    pools,
    namespace,
    options: { now: snapshot ? Date.parse(snapshot.takenAt) : Date.now(), seed },
    notes,
  };
}

/** Reads the files, and the live cluster if one is meant. */
export async function readInputs(flags: InputFlags): Promise<Inputs> {
  if (!flags.filename && !flags.pool) throw new UserError("there is nothing to read: name files with -f");
  return readFileInputs(flags);
}
