import { callAnyTime, mayFail, noteProcess, unknownOf } from "passport:host";

const REASON = "comes from another process";

function start(...given: unknown[]): unknown {
  noteProcess();
  for (const value of given.slice(1)) if (typeof value === "function") callAnyTime(value, REASON);
  return unknownOf("child_process()", "run_time_input", REASON);
}

function run(...given: unknown[]): unknown {
  return mayFail(start(...given));
}

export {
  start as exec,
  start as execFile,
  run as execFileSync,
  run as execSync,
  start as fork,
  start as spawn,
  start as spawnSync,
};
