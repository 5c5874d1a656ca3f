const MIB = 2 ** 20;

/** Input past one of these is refused at once. */
export const LIMITS = {
  requestBytes: 3 * MIB,
  inputBytes: 2048 * MIB,
  yamlDocumentBytes: 500e6,
  nestingDepth: 200,
  aliasExpansion: 100,
  nodes: 50_000,
  pods: 1_000_000,
} as const;
