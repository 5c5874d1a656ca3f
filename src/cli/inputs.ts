// The one way in for every command: the flags that name inputs, and the reading of them.
import { basename } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { caveatsOf, type Origin } from "../analysis/snapshot/contents.ts";
import { Namespaces } from "../api/generated/resources.ts";
import { UserError } from "../base/user-error.ts";
import { counted, listed } from "../base/wording.ts";
import type { ControlPlaneOptions } from "../cluster/control-plane.ts";
import type { Document } from "../cluster/document.ts";
import type { LoadOptions } from "../cluster/load.ts";
import type { NodePool } from "../cluster/node-pool.ts";
import { documentsOfPools, parsePool } from "../cluster/pool-notation.ts";
import { readFiles } from "../host/inputs/files.ts";
import type { ChartOptions } from "../host/inputs/render.ts";
import { readSchedulerConfig, type SchedulerConfig } from "../scheduler/config.ts";
import { progressLine } from "./progress.ts";
import { optimiseSooner } from "./v8-tuning.ts";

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
  readonly origin: Origin | undefined;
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

export function positiveNumber(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError("It must be at least 1.");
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

export async function readSchedulerConfigFile(file: string): Promise<SchedulerConfig> {
  const [document] = (await readFiles([file])).documents;
  try {
    return readSchedulerConfig(document?.json);
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${file}: ${error.message}`) : error;
  }
}

/** Reads all but a live cluster. No input at all is no error here. */
export async function readFileInputs(flags: FileFlags): Promise<Inputs> {
  const { filename = [], pool: pools = [], namespace, seed } = flags;
  const schedulerConfig = flags.schedulerConfig ? await readSchedulerConfigFile(flags.schedulerConfig) : undefined;
  const { documents, snapshots, notes } = await readFiles(filename, flags);
  const [origin, another] = snapshots;
  if (another) throw new UserError("the inputs hold more than one snapshot, and each is a whole cluster");
  const isState = ({ source }: Document): boolean => source.type === "snapshot";
  return {
    state: documents.filter(isState),
    origin,
    documents: [...documentsOfPools(pools, documents), ...documents.filter((document) => !isState(document))],
    pools,
    namespace,
    options: { now: origin ? Date.parse(origin.takenAt) : Date.now(), seed, schedulerConfig },
    notes: [...notes, ...(origin ? caveatsOf(origin) : [])],
  };
}

/** Reads the files, and the live cluster if one is meant. */
export async function readInputs(flags: InputFlags): Promise<Inputs> {
  const inputs = await readNamedInputs(flags);
  optimiseSooner();
  return inputs;
}

async function readNamedInputs(flags: InputFlags): Promise<Inputs> {
  const files = await readFileInputs(flags);
  // A failed export or a failed `helm template` leaves nothing, which must not pass for good news.
  if (flags.filename && !files.origin && files.documents.every(({ source }) => source.type === "given")) {
    throw new UserError(
      `there is no Kubernetes object in ${listed(flags.filename.map((path) => (path === "-" ? "stdin" : path)))}`,
    );
  }
  const isNamed = flags.kubeconfig !== undefined || flags.context !== undefined;
  if (isNamed && (files.origin || flags.offline)) {
    throw new UserError(`${files.origin ? "a snapshot" : "--offline"} does not go with --kubeconfig or --context`);
  }
  const mayReadCurrent = !flags.offline && !files.origin;
  if (isNamed || (mayReadCurrent && (runsAsKubectlPlugin() || (!flags.filename && (await pointsAtBerth()))))) {
    return withLiveState(files, flags);
  }
  if (flags.filename || flags.pool) return files;
  throw new UserError("there is nothing to read: name files with -f, or a cluster with --context or --kubeconfig");
}

export function runsAsKubectlPlugin(): boolean {
  return basename(process.argv[1] ?? "").startsWith("kubectl-berth");
}

async function pointsAtBerth(): Promise<boolean> {
  const { KUBECONFIG } = process.env;
  return Boolean(KUBECONFIG && (await (await import("../host/state/kubeconfig.ts")).isBerthKubeconfig(KUBECONFIG)));
}

async function withLiveState(files: Inputs, flags: InputFlags): Promise<Inputs> {
  const { findTarget } = await import("../host/remote/kubeconfig.ts");
  const { readCluster } = await import("../host/remote/read-cluster.ts");
  const target = await findTarget(flags);
  const namespace = flags.namespace ?? target.namespace;
  const progress = progressLine();
  const onProgress = (count: number): void => progress.show(`Reading ${target.name}: ${counted(count, "object")}`);
  const { documents: state, origin } = await readCluster(target, { namespace, onProgress }).finally(progress.end);
  const options = { ...files.options, now: Date.parse(origin.takenAt) };
  const ofFiles = files.documents.filter(({ source }) => source.type !== "given");
  const documents = [...documentsOfPools(files.pools, [...state, ...ofFiles]), ...ofFiles];
  return { ...files, state, documents, origin, namespace, options, notes: [...files.notes, ...caveatsOf(origin)] };
}

/** A cluster that was read whole has all its namespaces. Otherwise those that manifests name are assumed. */
export function loadOptionsOf({ namespace, origin }: Inputs): LoadOptions {
  return { namespace, namespacesAreKnown: origin !== undefined && !origin.unread.includes(Namespaces.id) };
}
