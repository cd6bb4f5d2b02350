// Short timers run once start-up has nothing else to do. Long ones are time-outs, and never fire.
import { attempt, isUnknown } from "passport:host";
import { clock } from "./promise.ts";
import type { Callback, Dynamic } from "./types.ts";

const LONGEST_DELAY = 1000;
const MOST_ROUNDS = 20;

let queue: Timer[] = [];
let rounds = 0;

class Timer {
  action: Callback | undefined;
  delay = 0;

  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }
  refresh(): this {
    return this;
  }
  hasRef(): boolean {
    return true;
  }
}

clock.advance = (): boolean => {
  const due = queue;
  if (isUnknown(rounds) || rounds >= MOST_ROUNDS || (!isUnknown(due.length) && due.length === 0))
    return false;
  rounds++;
  queue = [];
  for (const timer of due.sort((a, b) => a.delay - b.delay)) attempt(() => timer.action?.());
  return true;
};

export function setTimeout(callback: Callback, delay = 0, ...values: unknown[]): Timer {
  const timer = new Timer();
  timer.action = () => callback(...values);
  timer.delay = delay;
  if (!isUnknown(delay) && delay <= LONGEST_DELAY) queue.push(timer);
  return timer;
}

export function setImmediate(callback: Callback, ...values: unknown[]): Timer {
  return setTimeout(callback, 0, ...values);
}

export function setInterval(): Timer {
  return new Timer();
}

export function clearTimeout(timer: Dynamic): void {
  if (timer instanceof Timer) timer.action = undefined;
}

export {
  clearTimeout as clearImmediate,
  clearTimeout as clearInterval,
  setImmediate as queueMicrotask,
};
