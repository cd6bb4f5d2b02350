import { callAnyTime, mayFail, noteCall, noteProcess, unknownOf } from "passport:host";
import type { Callback } from "../types.ts";

const REASON = "comes from another process";

function starting(name: string): Callback {
  return (...given) => {
    noteProcess();
    const child = unknownOf("child_process()", "run_time_input", REASON);
    const result = noteCall(`child_process.${name}`, child, ...given);
    for (const value of given.slice(1)) if (typeof value === "function") callAnyTime(value, REASON);
    return result;
  };
}

function running(name: string): Callback {
  const start = starting(name);
  return (...given) => mayFail(start(...given));
}

export const exec = starting("exec");
export const execFile = starting("execFile");
export const fork = starting("fork");
export const spawn = starting("spawn");
export const spawnSync = starting("spawnSync");
export const execSync = running("execSync");
export const execFileSync = running("execFileSync");
