import { brand, install, refuse, unknown, unknownText } from "passport:host";

const STACK = unknownText("machine_state", "depends on a stack trace");

function named(errorClass: { prototype: object }, name: string): void {
  Object.defineProperty(errorClass, "name", { value: name });
  install(errorClass.prototype, { name, message: "" });
}

class ModelError {
  declare name: unknown;
  declare message: unknown;

  constructor(message?: unknown, options?: { cause?: unknown }) {
    brand(this, "Error");
    install(
      this,
      message === undefined ? { stack: STACK } : { stack: STACK, message: `${message}` },
    );
    if (Object(options) === options && "cause" in options!) install(this, { cause: options.cause });
  }

  static captureStackTrace(target: object): void {
    // A program's own formatter may make the stack anything.
    const isFormatted = "prepareStackTrace" in this;
    const stack = isFormatted ? unknown("machine_state", "depends on a stack trace") : STACK;
    install(target, { stack });
  }

  toString(): string {
    if (Object(this) !== this) refuse("TypeError", "no object");
    const name = this.name === undefined ? "Error" : `${this.name}`;
    const message = this.message === undefined ? "" : `${this.message}`;
    return name && message ? `${name}: ${message}` : name + message;
  }
}

named(ModelError, "Error");
install(ModelError, {
  stackTraceLimit: 10,
  isError: unknown("machine_state", "depends on the version of Node"),
});

function kind(name: string): typeof ModelError {
  class Specific extends ModelError {}
  named(Specific, name);
  return Specific;
}

export { ModelError as Error };
export const TypeError = kind("TypeError");
export const RangeError = kind("RangeError");
export const SyntaxError = kind("SyntaxError");
export const ReferenceError = kind("ReferenceError");
export const EvalError = kind("EvalError");
export const URIError = kind("URIError");

export class AggregateError extends ModelError {
  constructor(errors: Iterable<unknown>, message?: unknown, options?: { cause?: unknown }) {
    super(message, options);
    install(this, { errors: [...errors] });
  }
}
named(AggregateError, "AggregateError");
