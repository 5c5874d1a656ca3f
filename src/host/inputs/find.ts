import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, normalize } from "node:path";
import { compareText } from "../../base/collections.ts";
import { listed } from "../../base/wording.ts";
import { InputError } from "./input-error.ts";

export interface Found {
  readonly type: "file" | "chart" | "kustomization";
  readonly path: string;
  /** Whether the user named it, and not a folder around it. */
  readonly named: boolean;
  readonly bytes: number;
}

const KUSTOMIZATIONS = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const CHART = "Chart.yaml";

/** What these paths hold, each thing once, in the order of the paths' names whatever the order given. */
export function findInputs(paths: readonly string[]): Found[] {
  const seen = new Set<string>();
  const visit = (path: string, named: boolean): Found[] => {
    const stats = orInputError(path, () => statSync(path));
    // A pipe, as a shell's <(…) gives, has no real path.
    const real = stats.isFIFO() || stats.isSocket() ? path : realpathSync(path);
    if (seen.has(real)) return [];
    seen.add(real);
    if (!stats.isDirectory()) return named || stats.isFile() ? [{ type: "file", path, named, bytes: stats.size }] : [];
    if (existsSync(join(path, CHART))) return [{ type: "chart", path, named, bytes: 0 }];
    if (KUSTOMIZATIONS.some((name) => existsSync(join(path, name))))
      return [{ type: "kustomization", path, named, bytes: 0 }];
    const found = entriesOf(path).flatMap((entry) => visit(entry, false));
    const kustomizations = found.filter(({ type }) => type === "kustomization").map((each) => each.path);
    if (named && kustomizations.length > 1) {
      throw new InputError(
        path,
        undefined,
        `it holds several kustomizations (${listed(kustomizations)}): name those to use`,
      );
    }
    return found;
  };
  // What is named goes first, or a folder around it would claim it.
  return paths
    .map((path) =>
      normalize([CHART, ...KUSTOMIZATIONS].includes(basename(path)) && existsSync(path) ? dirname(path) : path),
    )
    .sort((a, b) => b.length - a.length || compareText(a, b))
    .flatMap((path) => visit(path, true))
    .sort((a, b) => compareText(a.path, b.path));
}

function entriesOf(folder: string): string[] {
  return orInputError(folder, () => readdirSync(folder))
    .filter((name) => !name.startsWith(".") && name !== "node_modules")
    .sort(compareText)
    .map((name) => join(folder, name))
    .filter((path) => /\.(ya?ml|json)$/i.test(path) || statSync(path, { throwIfNoEntry: false })?.isDirectory());
}

/** Runs a call to the file system, and words its failure. */
export function orInputError<Result>(path: string, call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    const { message } = error as Error;
    throw new InputError(path, undefined, /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message);
  }
}
