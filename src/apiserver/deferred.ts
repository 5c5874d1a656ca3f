/**
 * Thrown by a write that needs an answer from outside the cluster, such as a webhook's. The write has changed nothing.
 * Whoever asked for it asks again once the answer is there, and then it goes through or is deferred anew.
 */
export class Deferred extends Error {
  override name = "Deferred";
  readonly whenAnswered: (resume: () => void) => void;

  constructor(what: string, whenAnswered: (resume: () => void) => void) {
    super(`waiting for ${what}`);
    this.whenAnswered = whenAnswered;
  }
}
