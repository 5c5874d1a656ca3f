import type { AdmissionPlugin } from "./plugin.ts";

/** In upstream's order, which decides whose refusal a client sees. */
export const ADMISSION_PLUGINS: readonly AdmissionPlugin[] = [];
