const BINARY_UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];
const DECIMAL_UNITS = ["", "k", "M", "G", "T", "P"];

const isInBytes = (resource: string): boolean => /^(memory|ephemeral-storage|storage|hugepages-.*)$/.test(resource);

/**
 * An amount as placement counts it, for people: `1500m`, `2`, `7.4Gi`. What is not round is rounded down, or up if asked,
 * so that what is free never looks like enough for what is wanted.
 */
export function formatAmount(resource: string, amount: number, round: (value: number) => number = Math.floor): string {
  if (resource === "cpu") return amount % 1000 === 0 || amount > 10_000 ? `${round(amount / 100) / 10}` : `${amount}m`;
  if (!isInBytes(resource) || amount === 0) return `${amount}`;
  for (const [base, units] of [
    [1024, BINARY_UNITS],
    [1000, DECIMAL_UNITS],
  ] as const) {
    const power = units.findLastIndex((_, at) => amount % base ** at === 0);
    if (amount / base ** power < 10_000) return `${amount / base ** power}${units[power]}`;
  }
  const power = BINARY_UNITS.findLastIndex((_, at) => amount >= 1024 ** at);
  return `${round((10 * amount) / 1024 ** power) / 10}${BINARY_UNITS[power]}`;
}

/** `CPU`, and any other resource by its own name. */
export function resourceName(resource: string): string {
  return resource === "cpu" ? "CPU" : resource;
}
