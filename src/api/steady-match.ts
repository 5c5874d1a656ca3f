// A pattern such as `^([a-z]+-?)*$` is harmless to Kubernetes, but can keep a backtracking matcher busy for years on
// thirty letters. This one follows all the ways through a pattern at once, as a set of positions in the text.

/** From the positions at which a part of a pattern may start, to those at which it can then end. */
type Step = (starts: ReadonlySet<number>, text: string) => ReadonlySet<number>;

const TOKEN = /\((?:\?:)?|\[(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\x..|\\.|(?:[*+?]|\{\d+,?\d*\})\??|./gsu;
const BOUNDS: Readonly<Record<string, string>> = { "*": "{0,}", "+": "{1,}", "?": "{0,1}" };

/** Only a repeated group can make backtracking exponential. Other patterns are left to the engine. */
export function steadyTest(pattern: RegExp): (text: string) => boolean {
  if (!/\)[*+{]/.test(pattern.source)) return (text) => pattern.test(text);
  const whole = alternatives(pattern.source.match(TOKEN)?.reverse() ?? [], `${pattern.flags}y`);
  return (text) => whole(new Set(Array(text.length + 1).keys()), text).size > 0;
}

/** Takes tokens from the end of the list, up to the bracket that closes the group. */
function alternatives(tokens: string[], flags: string): Step {
  let sequence: Step[] = [];
  const sequences = [sequence];
  for (let token = tokens.pop(); token && token !== ")"; token = tokens.pop()) {
    if (token === "|") {
      sequence = [];
      sequences.push(sequence);
      continue;
    }
    const part = token.startsWith("(") ? alternatives(tokens, flags) : atom(new RegExp(token, flags));
    sequence.push(/^[*+?{]/.test(tokens.at(-1) ?? "") ? repeated(part, tokens.pop() ?? "") : part);
  }
  return (starts, text) =>
    new Set(
      sequences.flatMap((steps) => [
        ...steps.reduce((ends, step) => (ends.size > 0 ? step(ends, text) : ends), starts),
      ]),
    );
}

/** One character, or an assertion such as `^`. */
function atom(sticky: RegExp): Step {
  return (starts, text) => {
    const ends = new Set<number>();
    for (const start of starts) {
      sticky.lastIndex = start;
      if (sticky.test(text)) ends.add(sticky.lastIndex);
    }
    return ends;
  };
}

function repeated(part: Step, quantifier: string): Step {
  const [least = "", most = least] = (BOUNDS[quantifier.charAt(0)] ?? quantifier).replace(/[{}?]/g, "").split(",");
  const [fewest, bound] = [Number(least), most ? Number(most) : Number.POSITIVE_INFINITY];
  return (starts, text) => {
    let frontier = starts;
    for (let count = 0; count < fewest && frontier.size > 0; count++) frontier = part(frontier, text);
    const ends = new Set(frontier);
    for (let count = fewest; count < bound && frontier.size > 0; count++) {
      frontier = new Set([...part(frontier, text)].filter((end) => !ends.has(end)));
      for (const end of frontier) ends.add(end);
    }
    return ends;
  };
}
