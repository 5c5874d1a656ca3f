import fc from "fast-check";
import { expect, test } from "vitest";
import { ConfigMaps, Services } from "../api/generated/resources.ts";
import { matches, selectorOfLabels } from "../api/selector.ts";
import { select, selectorsOf } from "./select.ts";
import { Store } from "./store.ts";

const key = fc.constantFrom("app", "tier", "constructor");
const value = fc.constantFrom("a", "b", "");
const labels = fc.dictionary(key, value, { noNullPrototype: true });
const name = fc.record({ namespace: fc.constantFrom("x", "y"), name: fc.constantFrom("1", "2", "3", "4") });
const writes = fc.array(fc.tuple(name, fc.option(labels)), { maxLength: 30 });
const selector = fc.array(
  fc.record({ key, operator: fc.constantFrom("In", "NotIn", "Exists"), values: fc.array(value) }),
  { maxLength: 3 },
);

function apply(store, steps) {
  for (const [metadata, labels] of steps) {
    if (labels) store.put(ConfigMaps, { metadata: { ...metadata, labels } });
    else store.remove(ConfigMaps, metadata);
  }
}

test("the label index finds what a scan finds", () => {
  fc.assert(
    fc.property(writes, writes, selector, (early, late, wanted) => {
      const store = new Store();
      apply(store, early);
      select(store, ConfigMaps, "x", wanted);
      apply(store, late);
      const scanned = store.list(ConfigMaps, "x").filter(({ metadata }) => matches(wanted, metadata.labels));
      const found = select(store, ConfigMaps, "x", wanted);
      expect([found.length, new Set(found)]).toEqual([scanned.length, new Set(scanned)]);
    }),
  );
});

test("the reverse query finds the selectors that pick an object", () => {
  const selecting = selectorsOf(Services, ({ spec }) => selectorOfLabels(spec.selector));
  fc.assert(
    fc.property(fc.array(fc.tuple(name, labels)), labels, (services, own) => {
      const store = new Store();
      for (const [metadata, picks] of services) store.put(Services, { metadata, spec: { selector: picks } });
      const scanned = store.list(Services, "x").filter(({ spec }) => matches(selectorOfLabels(spec.selector), own));
      expect(new Set(selecting(store, { metadata: { namespace: "x", labels: own } }))).toEqual(new Set(scanned));
    }),
  );
});

test("a trial leaves no trace in objects, views, notes or followers", () => {
  fc.assert(
    fc.property(writes, writes, writes, (lasting, outer, inner) => {
      const store = new Store();
      const mirrored = new Set();
      store.observe(ConfigMaps, (before, after) => {
        mirrored.delete(before);
        if (after) mirrored.add(after);
      });
      apply(store, lasting);
      const [objects, revision, followed] = [new Set(store.list(ConfigMaps)), store.revision, []];
      store.follow((change) => followed.push(change));
      store.trial(() => {
        apply(store, outer);
        store.notes({ name: "memo" }).set("key", 1);
        store.trial(() => apply(store, inner));
      });
      expect([new Set(store.list(ConfigMaps)), mirrored, store.revision]).toEqual([objects, objects, revision]);
      expect([followed, store.notes({ name: "memo" }).size]).toEqual([[], 0]);
    }),
  );
});

test("a fork shares objects, and goes its own way", () => {
  const store = new Store();
  const stored = store.put(ConfigMaps, { metadata: { namespace: "x", name: "1" } });
  const fork = store.fork();
  expect(fork.get(ConfigMaps, stored.metadata)).toBe(stored);
  fork.remove(ConfigMaps, stored.metadata);
  expect([store.count(ConfigMaps), fork.count(ConfigMaps)]).toEqual([1, 0]);
});
