// The Common Expression Language, as Kubernetes offers it to the rules of custom resources and to admission policies.
import { Checker, type Declarations, type StaticType } from "./check.ts";
import { type Budget, evaluate, OutOfBudget, type Variables } from "./evaluate.ts";
import { type Node, parse } from "./parse.ts";
import { SourceError } from "./tokens.ts";
import { CelError, DYN, type Type, type Value } from "./values.ts";

const COST_OF_ONE_RUN = 1_000_000;
const COST_OF_ONE_REQUEST = 10_000_000;

export interface Program {
  readonly tree: Node;
  readonly type: StaticType;
  readonly types: ReadonlyMap<Node, StaticType>;
  readonly used: ReadonlySet<string>;
}

/** The program, or why there is none: a message that points into the source. */
export function compile(source: string, declarations: Declarations): Program | CelError {
  try {
    const [tree, checker] = [parse(source), new Checker()];
    return { tree, type: checker.check(tree, declarations), types: checker.types, used: checker.used };
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    const before = source.slice(0, error.at).split("\n");
    const column = before.at(-1)?.length ?? 0;
    const excerpt = ` | ${source.split("\n")[before.length - 1]}\n | ${".".repeat(column)}^`;
    return new CelError(
      `compilation failed: ERROR: <input>:${before.length}:${column + 1}: ${error.message}\n${excerpt}`,
    );
  }
}

/** What all the expressions that judge one object may spend together. */
export const newBudget = (): Budget => ({ left: COST_OF_ONE_REQUEST });

/** The result, or the failure. A program that did not compile fails with that. */
export function run(program: Program | CelError, variables: Variables, shared: Budget): Value | CelError {
  if (program instanceof CelError) return program;
  if (shared.left < 0) return new OutOfBudget();
  const own = { left: COST_OF_ONE_RUN };
  try {
    return evaluate(program.tree, variables, own);
  } catch (error) {
    if (error instanceof CelError) return error;
    throw error;
  } finally {
    shared.left -= COST_OF_ONE_RUN - own.left;
  }
}

/** What a `messageExpression` says, if that is a usable message. */
export function messageFrom(
  program: Program | CelError | undefined,
  variables: Variables,
  budget: Budget,
): string | undefined {
  const result = program && run(program, variables, budget);
  const message = typeof result === "string" ? result.trim() : "";
  return message && !message.includes("\n") ? message : undefined;
}

/** Whether a program may give a value of this type. */
export function mayGive({ type: { name } }: Program, wanted: Type): boolean {
  return name === wanted.name || name === DYN.name || wanted === DYN;
}
