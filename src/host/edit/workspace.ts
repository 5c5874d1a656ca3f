import type { Change } from "../../analysis/findings/finding.ts";
import type { Scene } from "../../analysis/plan/scene.ts";
import type { Document } from "../../cluster/document.ts";
import { ManifestFile } from "./manifest-file.ts";
import { SpliceError } from "./splice.ts";

/** Where a change goes: the position of its object in a file, or none for a new object. */
interface Target {
  readonly file: string;
  readonly position: number | undefined;
  readonly change: Change;
}

/** The inputs while they are being fixed. Nothing is written until `save`. */
export class Workspace {
  readonly #given: readonly Document[];
  readonly #files = new Map<string, ManifestFile>();

  constructor(documents: readonly Document[]) {
    this.#given = documents;
  }

  /** The inputs as they are now, in their order. */
  documents(): Document[] {
    return this.#given.flatMap((document, at) => {
      const edited = document.source.type === "file" ? this.#files.get(document.source.name) : undefined;
      if (!edited) return [document];
      return this.#given[at - 1]?.source.name === edited.path ? [] : edited.documents;
    });
  }

  editedFiles(): ManifestFile[] {
    return [...this.#files.values()];
  }

  /** Nothing, if an object is not in one of the user's own files. New objects go into the file `beside`. */
  targetsOf(changes: readonly Change[], scene: Scene, beside: string | undefined): Target[] | undefined {
    const targets = changes.map((change): Target | undefined => {
      const isNew = change.patch[0]?.path === "";
      const document = scene.documentOf(change.object);
      const siblings = scene.documents.filter(
        ({ source }) => source.type === "file" && source.name === (isNew ? beside : document?.source.name),
      );
      const position = isNew || !document ? undefined : siblings.indexOf(document);
      const file = siblings[0]?.source.name;
      return file && (isNew || (position !== -1 && scene.isInput(change.object)))
        ? { file, position, change }
        : undefined;
    });
    return targets.every((target) => target !== undefined) ? targets : undefined;
  }

  /** Makes all the changes or none. Returns why not. */
  async apply(targets: readonly Target[]): Promise<string | undefined> {
    const edited = new Map<string, ManifestFile>();
    try {
      for (const {
        file,
        position,
        change: { patch },
      } of targets) {
        const old =
          edited.get(file) ??
          this.#files.get(file) ??
          ManifestFile.open(
            file,
            this.#given.filter(({ source }) => source.name === file),
          );
        const [first] = patch;
        edited.set(
          file,
          await (position === undefined
            ? old.withObject(first && "value" in first && first.value)
            : old.withPatch(position, patch)),
        );
      }
    } catch (error) {
      if (error instanceof SpliceError) return error.message;
      throw error;
    }
    for (const [file, content] of edited) this.#files.set(file, content);
    return undefined;
  }

  save(): void {
    for (const file of this.#files.values()) file.checkWritable();
    for (const file of this.#files.values()) file.save();
  }
}
