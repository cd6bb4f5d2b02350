// A timer fires when something waits for it. One that is left may fire at any time, or never.
import {
  attempt,
  callAnyTime,
  idle,
  isCalling,
  isUnknown,
  synchronized,
  unknown,
} from "passport:host";
import type { Callback, Dynamic } from "./types.ts";

/** Longer timers are time-outs, which nothing waits for. */
const LONGEST_WAIT = 1000;

const FIRED = "depends on whether a timer has fired";

const clock = synchronized({ now: 0, timers: synchronized([] as Timer[]) });

class Timer {
  action: Callback | undefined;
  delay = 0;
  due = 0;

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

/** Fires the next timer that is no longer than this. Gives whether there was one. */
export function advance(longest = LONGEST_WAIT): boolean {
  if (isCalling()) return false;
  let next: Timer | undefined;
  for (const timer of clock.timers) {
    if (timer.action && timer.delay <= longest && (!next || timer.due < next.due)) next = timer;
    // Where it is not known which is next, each may fire at any time.
    if (isUnknown(next)) return false;
  }
  if (isUnknown(next) || !next) return false;
  const { action, due } = next;
  next.action = undefined;
  if (!isUnknown(due)) clock.now = due;
  attempt(action!);
  idle();
  return true;
}

/** The lists are about to be read. */
export function leaveTimers(): void {
  for (const timer of clock.timers) callAnyTime(() => timer.action?.(), FIRED);
}

function schedule(callback: Callback, delay: number, values: unknown[]): Timer {
  const timer = synchronized(new Timer());
  if (isCalling()) {
    if (!isUnknown(delay) && delay === Infinity) callAnyTime(() => callback(...values), FIRED);
    else if (unknown("order", FIRED)) attempt(() => callback(...values));
    return timer;
  }
  timer.action = () => callback(...values);
  timer.delay = isUnknown(delay) ? Infinity : delay;
  timer.due = (isUnknown(clock.now) ? 0 : clock.now) + timer.delay;
  clock.timers.push(timer);
  return timer;
}

export function setTimeout(callback: Callback, delay = 1, ...values: unknown[]): Timer {
  return schedule(callback, isUnknown(delay) || delay > 1 ? delay : 1, values);
}

export function setImmediate(callback: Callback, ...values: unknown[]): Timer {
  return schedule(callback, 1, values);
}

export function setInterval(callback: Callback, _delay?: number, ...values: unknown[]): Timer {
  return schedule(callback, Infinity, values);
}

export function clearTimeout(timer: Dynamic): void {
  if (timer instanceof Timer) timer.action = undefined;
}

export function queueMicrotask(callback: Callback): void {
  Promise.resolve().then(() => callback());
}

export { clearTimeout as clearImmediate, clearTimeout as clearInterval };
