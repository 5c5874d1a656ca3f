import type { Declarations } from "../../api/cel/check.ts";
import { compile, mayGive, type Program } from "../../api/cel/program.ts";
import { BOOL, CelError, DYN, type Type } from "../../api/cel/values.ts";
import type { MatchCondition } from "../../api/generated/types.ts";
import { checkLabelKey } from "../../api/names.ts";
import { memoize } from "../../base/memoize.ts";
import type { Field } from "../field.ts";

const DECLARED: Declarations = {
  object: DYN,
  oldObject: DYN,
  request: DYN,
  params: DYN,
  namespaceObject: DYN,
  variables: DYN,
  authorizer: DYN,
};

/** The program of a validation, a variable or a condition. */
export const programOf: (holder: { readonly expression: string }) => Program | CelError = memoize(({ expression }) =>
  compileForAdmission(expression),
);

export const compileForAdmission = (expression: string): Program | CelError => compile(expression.trim(), DECLARED);

export function checkExpression(expression: Field<string | undefined>, wanted: Type): void {
  if (!expression.value) return;
  const program = compileForAdmission(expression.value);
  if (program instanceof CelError) expression.invalid(program.message);
  else if (!mayGive(program, wanted))
    expression.invalid(`must evaluate to ${wanted.name} but got ${program.type.name}`);
}

export function checkMatchConditions(conditions: Field<readonly MatchCondition[] | undefined>): void {
  const names = new Set();
  conditions.maxItems(64);
  conditions.each((condition) => {
    checkExpression(condition.at("expression").required(), BOOL);
    condition.at("name").required().is(checkLabelKey).unique(names);
  });
}
