/**
 * Remembers a pure function's result for as long as its first argument lives. Objects are immutable and share
 * branches, so work on a branch that 10,000 replicas share is done once.
 */
export function memoize<Branch extends object, Result>(
  compute: (branch: Branch) => Result,
): (branch: Branch) => Result {
  const known = new WeakMap<Branch, Result>();
  return (branch) => {
    const cached = known.get(branch);
    if (cached !== undefined) return cached;
    const result = compute(branch);
    known.set(branch, result);
    return result;
  };
}

/** As `memoize`, with further arguments. It keeps one result a branch, valid while the others stay identical. */
export function memoizeWith<Branch extends object, Others extends readonly unknown[], Result>(
  compute: (branch: Branch, ...others: Others) => Result,
): (branch: Branch, ...others: Others) => Result {
  const known = new WeakMap<Branch, { others: Others; result: Result }>();
  return (branch, ...others) => {
    const cached = known.get(branch);
    if (cached && sameItems(cached.others, others)) return cached.result;
    const result = compute(branch, ...others);
    known.set(branch, { others, result });
    return result;
  };
}

function sameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return a.length === b.length;
}
