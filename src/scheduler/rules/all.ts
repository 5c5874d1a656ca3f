import type { Rule } from "../rule.ts";
import { attachLimits } from "./attach-limits.ts";
import { balance } from "./balance.ts";
import { cordon } from "./cordon.ts";
import { hostPorts } from "./host-ports.ts";
import { images } from "./images.ts";
import { nodeAffinity } from "./node-affinity.ts";
import { podAffinity } from "./pod-affinity.ts";
import { resources } from "./resources.ts";
import { spread } from "./spread.ts";
import { taints } from "./taints.ts";
import { volumeBinding } from "./volume-binding.ts";
import { volumeConflicts } from "./volume-conflicts.ts";
import { volumeZone } from "./volume-zone.ts";

/** In upstream's order: a pod's message names the first rule that each node fails. */
export const RULES: readonly Rule[] = [
  cordon,
  taints,
  nodeAffinity,
  hostPorts,
  resources,
  volumeConflicts,
  attachLimits,
  volumeBinding,
  volumeZone,
  spread,
  podAffinity,
  balance,
  images,
];
