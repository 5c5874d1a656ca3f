import { Services } from "../../api/generated/resources.ts";
import { isOf } from "../../api/resource.ts";
import type { Scene } from "../plan/scene.ts";
import { workloadsAmong } from "../plan/workloads.ts";
import { diagnose, type Problem } from "./diagnose.ts";
import { isAtLeast, type ObjectId } from "./finding.ts";

/** The problems that a scene had before a change. A large cluster is looked at only where the question comes up. */
export class Baseline {
  readonly #scene: Scene;
  readonly #known = new Map<string, Problem>();
  /** Absent when all is known. */
  readonly #examined: Set<ObjectId> | undefined;

  constructor(scene: Scene, allProblems?: readonly Problem[]) {
    this.#scene = scene;
    this.#examined = allProblems ? undefined : new Set();
    this.#note(allProblems ?? []);
  }

  covers(id: ObjectId): boolean {
    return this.#examined?.has(id) ?? true;
  }

  /** The scene's cluster must be as it was before the change: outside any trial of it. */
  examine(ids: readonly ObjectId[]): void {
    const objects = ids.flatMap((id) => this.#scene.stored(id)?.object ?? []);
    for (const id of ids) this.#examined?.add(id);
    const workloads = workloadsAmong(this.#scene.cluster.store, objects);
    this.#note(
      diagnose(this.#scene, { workloads, services: objects.filter((object) => isOf(Services, object)), losses: [] }),
    );
  }

  /** Whether a problem is new, or has grown. */
  lacks({ key, extent, severity }: Problem): boolean {
    const known = this.#known.get(key);
    return !known || extent > known.extent || !isAtLeast(known.severity, severity);
  }

  #note(problems: readonly Problem[]): void {
    for (const problem of problems) this.#known.set(problem.key, problem);
  }
}
