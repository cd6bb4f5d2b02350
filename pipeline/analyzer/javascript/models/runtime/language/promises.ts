// The methods that combine promises.
import {
  isBuiltInPromise,
  isCalling,
  isTimely,
  unfollowed,
  unknown,
  unmodelledUse,
} from "passport:host";
import type { Callback, Dynamic } from "../types.ts";

const FIRST = "depends on which promise settles first";

/** Another class, or a `resolve` or `then` of the program's own, is not modelled. */
function withPlain(
  constructor: Dynamic,
  entries: Dynamic,
  combine: (promises: Dynamic[]) => Dynamic,
): Dynamic {
  if (!isBuiltInPromise(constructor)) return unfollowed("combining promises of another class");
  return (async () => {
    const promises = [];
    for (const entry of entries) {
      const promise = Promise.resolve(entry);
      if (Object.hasOwn(promise, "then") === true) return unfollowed("a promise's own `then`");
      promises.push(promise);
    }
    return combine(promises);
  })();
}

/** Calls for each promise. One that a task settles may be overtaken by any other. */
function inOrderOfTime(promises: Dynamic[], watch: (promise: Dynamic) => void): void {
  for (const promise of promises) {
    if (promises.length === 1 || isTimely(promise) || unknown("order", FIRST)) watch(promise);
  }
}

/** Any of them. A call's effects need no more than that. */
async function firstOf(promises: Dynamic[]): Promise<Dynamic> {
  for (const promise of promises.slice(1)) if (unknown("order", FIRST)) return await promise;
  return await promises[0];
}

async function outcomeOf(promise: Dynamic): Promise<Dynamic> {
  try {
    return { status: "fulfilled", value: await promise };
  } catch (reason) {
    return { status: "rejected", reason };
  }
}

export const promiseStatics = {
  all(entries: Iterable<unknown>): Dynamic {
    return withPlain(this, entries, async (promises) => {
      const values = [];
      for (const promise of promises) values.push(await promise);
      return values;
    });
  },
  allSettled(entries: Iterable<unknown>): Dynamic {
    return withPlain(this, entries, async (promises) => {
      const outcomes = [];
      for (const promise of promises) outcomes.push(await outcomeOf(promise));
      return outcomes;
    });
  },
  race(entries: Iterable<unknown>): Dynamic {
    if (isCalling()) return firstOf([...entries]);
    return withPlain(
      this,
      entries,
      (promises) =>
        new Promise((win, lose) => inOrderOfTime(promises, (promise) => promise.then(win, lose))),
    );
  },
  any(entries: Iterable<unknown>): Dynamic {
    return withPlain(
      this,
      entries,
      (promises) =>
        new Promise((win, lose) => {
          inOrderOfTime(promises, (promise) => promise.then(win, () => undefined));
          Promise.allSettled(promises).then((outcomes: Dynamic[]) => {
            if (outcomes.every((outcome) => outcome.status === "rejected"))
              lose(
                new AggregateError(
                  outcomes.map((outcome) => outcome.reason),
                  "All promises were rejected",
                ),
              );
          });
        }),
    );
  },
  withResolvers(): Dynamic {
    if (!isBuiltInPromise(this)) return unmodelledUse("another class of promises", [this]);
    const parts: Dynamic = { promise: undefined };
    parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
    return parts;
  },
};

export const promiseMethods = {
  finally(this: Promise<unknown>, action: Callback): Dynamic {
    if (typeof action !== "function") return this.then(action, action);
    return this.then(
      async (value) => {
        await action();
        return value;
      },
      async (error) => {
        await action();
        throw error;
      },
    );
  },
};
