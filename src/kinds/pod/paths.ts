// Rules for paths that must stay inside a volume.
import type { Syntax } from "../../api/names.ts";

export const checkNoBacksteps: Syntax = (path) => (path.split("/").includes("..") ? ["must not contain '..'"] : []);

export const checkDescending: Syntax = (path) => [
  ...(path.startsWith("/") ? ["must be a relative path"] : []),
  ...checkNoBacksteps(path),
];

/** Names that start with two dots are the kubelet's own. */
export const checkProjectedPath: Syntax = (path) => [
  ...checkDescending(path),
  ...(path.startsWith("..") && !path.startsWith("../") ? ["must not start with '..'"] : []),
];
