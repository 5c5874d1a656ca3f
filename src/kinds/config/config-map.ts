import { ConfigMaps } from "../../api/generated/resources.ts";
import type { ConfigMap } from "../../api/generated/types.ts";
import { byteLength, checkConfigKey } from "../../api/names.ts";
import { sumOf } from "../../base/collections.ts";
import { AGE, NAME, text } from "../columns.ts";
import { type Field, validator } from "../field.ts";
import type { Kind } from "../kind.ts";

export const MOST_DATA_BYTES = 2 ** 20;

type Freezable = Pick<ConfigMap, "immutable" | "data" | "binaryData">;

export const decodedBytes = (base64: string): number => Math.floor((base64.replace(/=+$/, "").length * 3) / 4);

export function checkKeys(data: Field<ConfigMap["data"]>): void {
  data.entries((entry, key) => entry.holding(key).is(checkConfigKey));
}

export function checkFrozen(object: Field<Freezable>, old: Freezable | undefined): void {
  if (!old?.immutable) return;
  for (const key of ["immutable", "data", "binaryData"] as const) {
    if (object.value[key] !== old[key]) object.at(key).forbidden("field is immutable when `immutable` is set");
  }
}

export const configMap: Kind<ConfigMap> = {
  resource: ConfigMaps,
  validate: validator((object, old) => {
    const { data = {}, binaryData = {} } = object.value;
    checkFrozen(object, old);
    checkKeys(object.at("data"));
    object.at("data").entries((entry, key) => {
      if (Object.hasOwn(binaryData, key)) entry.invalid("duplicate of key present in binaryData", key);
    });
    checkKeys(object.at("binaryData"));
    const bytes = sumOf(Object.values(data), byteLength) + sumOf(Object.values(binaryData), decodedBytes);
    if (bytes > MOST_DATA_BYTES) object.child("[]", bytes).tooLong(MOST_DATA_BYTES);
  }),
  columns: [NAME, text("Data", ({ data, binaryData }) => Object.keys({ ...data, ...binaryData }).length), AGE],
};
