// Promises settle eagerly: a reaction runs as soon as there is an outcome, not in a later turn.
// The evaluator reads and writes `_promiseState` and `_outcome` too.
import { isUnknown, markHandled, unknown } from "passport:host";
import type { Callback, Dynamic } from "./types.ts";

const PENDING = 0;
const FULFILLED = 1;
const REJECTED = 2;

/** `waitFor` runs timers to settle a promise; the timers' model sets this once it is loaded. */
export const clock = { advance: (): boolean => false };

function isThenable(value: Dynamic): boolean {
  return (
    !isUnknown(value) &&
    typeof value === "object" &&
    value !== null &&
    typeof value.then === "function" &&
    !isUnknown(value.then)
  );
}

function settle(promise: ModelPromise, state: number, outcome: unknown): void {
  if (promise._promiseState !== PENDING) return;
  promise._promiseState = state;
  promise._outcome = outcome;
  for (const react of promise._reactions) react();
}

function resolveWith(promise: ModelPromise, value: Dynamic): void {
  if (isThenable(value))
    value.then(
      (next: unknown) => resolveWith(promise, next),
      (error: unknown) => settle(promise, REJECTED, error),
    );
  else settle(promise, FULFILLED, value);
}

/** Settles as an async function would: the evaluator makes that promise, and tracks its rejection. */
async function react(
  promise: ModelPromise,
  onValue?: Callback,
  onError?: Callback,
): Promise<Dynamic> {
  if (promise._promiseState !== REJECTED)
    return typeof onValue === "function" ? onValue(promise._outcome) : promise._outcome;
  if (typeof onError === "function") return onError(promise._outcome);
  throw promise._outcome;
}

export class ModelPromise {
  _promiseState = PENDING;
  _outcome: Dynamic = undefined;
  _reactions: Callback[] = [];

  constructor(executor: Callback) {
    try {
      executor(
        (value: unknown) => resolveWith(this, value),
        (error: unknown) => settle(this, REJECTED, error),
      );
    } catch (error) {
      settle(this, REJECTED, error);
    }
  }

  then(onValue?: Callback, onError?: Callback): Dynamic {
    markHandled(this);
    if (isUnknown(this._promiseState) || this._promiseState !== PENDING)
      return react(this, onValue, onError);
    return new ModelPromise((resolve) =>
      this._reactions.push(() => resolve(react(this, onValue, onError))),
    );
  }

  catch(onError: Callback): Dynamic {
    return this.then(undefined, onError);
  }

  finally(action: Callback): Dynamic {
    const passOn = (): ModelPromise => {
      action();
      return this;
    };
    return this.then(passOn, passOn);
  }

  static async resolve(value: unknown): Promise<Dynamic> {
    return value;
  }

  static async reject(error: unknown): Promise<Dynamic> {
    throw error;
  }

  static async all(promises: Iterable<unknown>): Promise<Dynamic[]> {
    const values = [];
    for (const promise of promises) values.push(await promise);
    return values;
  }

  static async allSettled(promises: Iterable<unknown>): Promise<Dynamic[]> {
    const outcomes = [];
    for (const promise of promises) {
      try {
        outcomes.push({ status: "fulfilled", value: await promise });
      } catch (reason) {
        outcomes.push({ status: "rejected", reason });
      }
    }
    return outcomes;
  }

  /** The first is the work, and those after it are time-outs. */
  static async race(promises: Iterable<unknown>): Promise<Dynamic> {
    const [first] = promises;
    return first;
  }

  static async any(promises: Iterable<unknown>): Promise<Dynamic> {
    for (const outcome of await ModelPromise.allSettled(promises))
      if (outcome.status === "fulfilled") return outcome.value;
    throw new AggregateError([], "All promises were rejected");
  }

  static withResolvers(): Dynamic {
    const parts: Dynamic = {};
    parts.promise = new ModelPromise((resolve, reject) =>
      Object.assign(parts, { resolve, reject }),
    );
    return parts;
  }
}

/** `await` on something that has not settled yet. What never settles was handed to code without a model. */
export function waitFor(value: Dynamic): Dynamic {
  const promise =
    value instanceof ModelPromise
      ? value
      : new ModelPromise((resolve, reject) => value.then(resolve, reject));
  while (!isUnknown(promise._promiseState) && promise._promiseState === PENDING) {
    if (!clock.advance()) return unknown("run_time_input", "waits for an event");
  }
  if (isUnknown(promise._promiseState)) return promise._outcome;
  if (promise._promiseState === REJECTED) throw promise._outcome;
  return promise._outcome;
}
