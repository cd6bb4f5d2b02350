import { install, unknownText } from "passport:host";

class ModelError {
  declare name: string;
  declare message: string;

  constructor(message?: unknown, options?: { cause?: unknown }) {
    if (message !== undefined) install(this, { message: `${message}` });
    if (options?.cause !== undefined) install(this, { cause: options.cause });
  }

  static captureStackTrace(): void {}

  toString(): string {
    return this.message ? `${this.name}: ${this.message}` : this.name;
  }
}

install(ModelError, { name: "Error", stackTraceLimit: 10 });
install(ModelError.prototype, {
  name: "Error",
  message: "",
  stack: unknownText("machine_state", "depends on a stack trace"),
  [Symbol.toStringTag]: "Error",
});

function kind(name: string): typeof ModelError {
  class Specific extends ModelError {}
  install(Specific, { name });
  install(Specific.prototype, { name });
  return Specific;
}

export { ModelError as Error };
export const TypeError = kind("TypeError");
export const RangeError = kind("RangeError");
export const SyntaxError = kind("SyntaxError");
export const ReferenceError = kind("ReferenceError");
export const EvalError = kind("EvalError");
export const URIError = kind("URIError");

export class AggregateError extends kind("AggregateError") {
  constructor(errors: Iterable<unknown>, message?: unknown, options?: { cause?: unknown }) {
    super(message, options);
    install(this, { errors: [...errors] });
  }
}
