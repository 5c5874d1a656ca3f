import { quoted } from "../../api/field-error.ts";
import type { Volume, VolumeProjection } from "../../api/generated/types.ts";

/** Each is compared with every other. */
const MOST_FILES = 300;

interface File {
  readonly path: string;
  readonly source: string;
}

function filesOf({ configMap, secret, downwardAPI, serviceAccountToken }: VolumeProjection): File[] {
  const from = (source: string, items: readonly { readonly path: string }[] = []): File[] =>
    items.map(({ path }) => ({ path: path.replace(/\/$/, ""), source }));
  return [
    ...from(`ConfigMap ${quoted(configMap?.name ?? "")}`, configMap?.items),
    ...from(`Secret ${quoted(secret?.name ?? "")}`, secret?.items),
    ...from("DownwardAPI", downwardAPI?.items),
    ...from("ServiceAccountToken", serviceAccountToken && [serviceAccountToken]),
  ];
}

const holds = (folder: File, file: File): boolean => `${file.path}/`.startsWith(`${folder.path}/`);

/** Warns of two files of one volume that have the same path, or of which one would be the other's folder. */
export function overlapWarnings({ name, configMap, secret, downwardAPI, projected }: Volume): string[] {
  const own = { configMap, downwardAPI, secret: secret && { name: secret.secretName, items: secret.items } };
  const files = (projected?.sources ?? [own]).flatMap(filesOf).slice(0, MOST_FILES);
  const shown = ({ path, source }: File): string => (projected ? `${quoted(path)} (${source})` : quoted(path));
  const isEmpty = projected?.sources?.some((source) => !Object.values(source).some(Boolean));
  const overlaps = files.flatMap((file, at) =>
    files
      .slice(0, at)
      .filter((other) => holds(other, file) || holds(file, other))
      .map(
        (other) =>
          `volume ${quoted(name)} (${projected ? "Projected" : file.source}): overlapping paths: ${shown(file)} with ${shown(other)}`,
      ),
  );
  return isEmpty ? [`volume ${quoted(name)} (Projected) has no sources provided`, ...overlaps] : overlaps;
}
