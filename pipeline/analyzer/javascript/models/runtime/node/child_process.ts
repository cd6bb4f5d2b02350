import { noteProcess, unknown } from "passport:host";

export function spawn(): unknown {
  noteProcess();
  return unknown("run_time_input", "comes from another process");
}

export {
  spawn as exec,
  spawn as execFile,
  spawn as execFileSync,
  spawn as execSync,
  spawn as fork,
  spawn as spawnSync,
};
