import { UserError } from "../../base/user-error.ts";

/** Input that cannot be read. The cause never quotes the text, which may be a Secret's. */
export class InputError extends UserError {
  constructor(file: string, line: number | undefined, cause: string) {
    super(`${line === undefined ? file : `${file}:${line}`}: ${cause}`);
  }
}
