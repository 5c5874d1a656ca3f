// A few duties hold only in a cluster that serves clients, and not in one that answers a question about some files.
import type { NoteBook } from "../store/notes.ts";
import type { Store } from "../store/store.ts";

export const SERVING: NoteBook<{ readonly rootCertificate: string }> = { name: "serving" };

export function rootCertificateOf(store: Store): string | undefined {
  return store.notes(SERVING).get("")?.rootCertificate;
}

export function isServing(store: Store): boolean {
  return store.notes(SERVING).size > 0;
}
