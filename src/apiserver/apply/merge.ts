import { mapValues } from "../../base/collections.ts";
import { itemsByStep, ownValue } from "./changes.ts";
import { type FieldSet, isMember } from "./field-set.ts";
import { SHAPELESS, type Shape } from "./shape.ts";

/** The live value with a configuration laid over it. */
export function merge(shape: Shape, live: unknown, config: unknown): unknown {
  if (shape.splitsFields(live) && shape.splitsFields(config)) {
    const laid = mapValues(config, (value, name) =>
      merge(shape.field(name).shape ?? SHAPELESS, ownValue(live, name), value),
    );
    return { ...live, ...laid };
  }
  if (shape.splitsItems(live) && shape.splitsItems(config)) return mergeItems(shape, live, config);
  // A null says nothing of the parts of a value, which others may own.
  return config === null && (shape.splitsFields(live) || shape.splitsItems(live)) ? live : config;
}

/** The configuration's items come in its order. The others stay ahead of the stated item that followed them. */
function mergeItems(shape: Shape, live: readonly unknown[], config: readonly unknown[]): unknown[] {
  const stated = itemsByStep(shape, config);
  const liveSteps = live.map((item) => shape.stepOf(item));
  const positions = new Map(liveSteps.map((step, at) => [step, at]));
  const anchors = [...stated.keys()].flatMap((step) => positions.get(step) ?? []);
  const merged: unknown[] = [];
  let [cursor, anchorsPassed] = [0, 0];
  const keepOthersUpTo = (end: number): void => {
    for (; cursor < end; cursor++) if (!stated.has(liveSteps[cursor] ?? "")) merged.push(live[cursor]);
  };
  for (const [step, item] of stated) {
    const anchor = anchors[anchorsPassed] ?? -1;
    keepOthersUpTo(anchor >= cursor ? anchor : live.length);
    const at = positions.get(step);
    if (at !== undefined) anchorsPassed++;
    merged.push(merge(shape.item, at === undefined ? undefined : live[at], item));
  }
  keepOthersUpTo(live.length);
  return merged;
}

/**
 * Drops what a manager stated `before` and nobody `owns` now. A struct goes with the last owner of anything in it;
 * a list's item or a map's entry, with the last owner of the item itself.
 */
export function withoutAbandoned(
  shape: Shape,
  value: unknown,
  before: FieldSet | undefined,
  owned: FieldSet | undefined,
): unknown {
  if (!before) return value;
  const isAbandoned = (step: string): boolean => isMember(before[step]) && !isMember(owned?.[step]);
  if (shape.splitsItems(value)) {
    return value.flatMap((item) => {
      const step = shape.stepOf(item);
      return isAbandoned(step) ? [] : [withoutAbandoned(shape.item, item, before[step], owned?.[step])];
    });
  }
  if (!shape.splitsFields(value)) return value;
  const kept = Object.entries(value).flatMap(([name, inner]) => {
    const { step, declared, shape: innerShape = SHAPELESS } = shape.field(name);
    if (declared ? before[step] && !owned?.[step] : isAbandoned(step)) return [];
    return [[name, withoutAbandoned(innerShape, inner, before[step], owned?.[step])]];
  });
  return Object.fromEntries(kept);
}
