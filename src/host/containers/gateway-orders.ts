// What Berth and its gateway agree on.
import type { Protocol } from "../traffic/pod-host.ts";

/** Each opens one stream. To `listen` is answered with a line for each arrival: its number, and where it is from. */
export type Order = { readonly protocol: Protocol } & (
  | { readonly to: "listen"; readonly address: string; readonly port: number }
  | { readonly to: "dial"; readonly address: string; readonly port: number }
  | { readonly to: "accept"; readonly arrival: number }
);

export const TUNNEL_WINDOW_BYTES = 2 ** 24;

export const TUNNEL_OPTIONS = {
  maxSessionMemory: 1024,
  peerMaxConcurrentStreams: 2 ** 20,
  settings: { initialWindowSize: 2 ** 20 },
} as const;
