import type { KubeObject } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import { compareText } from "../../base/collections.ts";
import type { Store, View } from "../../store/store.ts";

/** Lists a resource that every write consults and few change. The list is kept until one does. */
export function inNameOrder<T extends KubeObject>(resource: Resource<T>): (store: Store) => readonly T[] {
  const view: View<{ sorted?: readonly T[] | undefined }> = (store) => {
    const state: ReturnType<typeof view> = {};
    store.observe(resource, () => {
      state.sorted = undefined;
    });
    return state;
  };
  return (store) => {
    const state = store.view(view);
    state.sorted ??= store.list(resource).sort((a, b) => compareText(a.metadata.name, b.metadata.name));
    return state.sorted;
  };
}
