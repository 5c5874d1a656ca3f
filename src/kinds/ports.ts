import { checkPortName } from "../api/names.ts";
import type { Field } from "./field.ts";

export const PROTOCOLS = ["SCTP", "TCP", "UDP"];

export function checkPort(port: Field<number | undefined>): void {
  port.between(1, 65_535);
}

export function checkPortOrName(port: Field<number | string | undefined>): void {
  const { value = 0 } = port;
  if (typeof value === "string") port.holding(value).is(checkPortName);
  else checkPort(port.holding(value));
}
