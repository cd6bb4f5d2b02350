import { process } from "../process.ts";

export const {
  argv,
  env,
  stdin,
  stdout,
  stderr,
  cwd,
  exit,
  nextTick,
  versions,
  version,
  platform,
} = process;
export default process;
