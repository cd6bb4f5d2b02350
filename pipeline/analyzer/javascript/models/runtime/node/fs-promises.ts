import { promises } from "./fs.ts";

export const {
  readFile,
  writeFile,
  readdir,
  stat,
  lstat,
  access,
  mkdir,
  realpath,
  rename,
  copyFile,
  appendFile,
  chmod,
  unlink,
  rm,
  constants,
} = promises;
