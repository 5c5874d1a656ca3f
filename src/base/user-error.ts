/** A failure that the user can mend. Its message says all that they need, so it is shown without a stack trace. */
export class UserError extends Error {
  override name = "UserError";
}
