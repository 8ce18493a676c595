/** A Lambda or Step Functions error. `name` is the error type that `Retry` and `Catch` match. */
export class NamedError extends Error {
  constructor(public readonly name: string, message: string) {
    super(message);
  }
}
