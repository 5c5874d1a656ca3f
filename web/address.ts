// All that the user chose stands in the URL's fragment, so a view can be bookmarked, and Back undoes a what-if.
import { useEffect, useState } from "preact/hooks";
import type { Filter, ObjectId, Step } from "../src/analysis/views/shapes.ts";

export interface Address extends Filter {
  readonly view: string;
  readonly pick: ObjectId;
  readonly theme: string;
  readonly do: readonly Step[];
}

/** With `replace`, the change makes no entry in the history. */
export type Go = (changes: Partial<Address>, how?: "push" | "replace") => void;

export type Query = Readonly<Record<string, string | readonly string[]>>;

export function paramsOf(query: Query): URLSearchParams {
  return new URLSearchParams(
    Object.entries(query).flatMap(([key, values]) => [values].flat().flatMap((value) => (value ? [[key, value]] : []))),
  );
}

function currentAddress(): Address {
  const params = new URLSearchParams(location.hash.slice(1));
  const one = (key: string): string => params.get(key) ?? "";
  return {
    view: one("view"),
    search: one("search"),
    namespace: one("namespace"),
    labels: one("labels"),
    pick: one("pick"),
    theme: one("theme"),
    do: params.getAll("do"),
  };
}

export function useAddress(): [Address, Go] {
  const [address, setAddress] = useState(currentAddress);
  useEffect(() => {
    const follow = (): void => setAddress(currentAddress());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const go: Go = (changes, how = "push") => {
    const next = { ...currentAddress(), ...changes };
    history[`${how}State`](null, "", `#${`${paramsOf(next)}`.replaceAll("%2F", "/")}`);
    setAddress(next);
  };
  return [address, go];
}
