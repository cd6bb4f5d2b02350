import { setTimeout as after } from "../timers.ts";

export function setTimeout(delay: number, value?: unknown): Promise<unknown> {
  return new Promise((resolve) => after(resolve, delay, value));
}

export function setImmediate(value?: unknown): Promise<unknown> {
  return setTimeout(0, value);
}
