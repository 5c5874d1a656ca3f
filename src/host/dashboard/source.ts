import { Scene } from "../../analysis/plan/scene.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";

/** The cluster that a dashboard shows. */
export interface Source {
  readonly title: string;
  /** A new scene, or a write to its cluster, makes open pages ask again. */
  readonly scene: Scene;
  readonly notes: readonly string[];
  /** Why the scene is out of date, while it is. */
  readonly problem?: string | undefined;
  /** Called often while a page is open, and never otherwise. */
  refresh?(): void;
}

/** A cluster that runs in this process. */
export function runningCluster(title: string, cluster: ControlPlane): Source {
  return { title, scene: new Scene(cluster, {}, []), notes: [] };
}
