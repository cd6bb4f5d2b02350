import { standingFor, unknown, unknownText } from "passport:host";

function machine(what: string): () => string {
  return () => unknownText("machine_state", `depends on ${what}`);
}

export const EOL = "\n";
export const homedir = (): string => standingFor(machine("the home folder")(), "~");
export const tmpdir = (): string =>
  standingFor(machine("the folder for temporary files")(), "<temp>");
export const hostname = machine("the machine's name");
export const platform = machine("the platform");
export const userInfo = (): unknown => unknown("machine_state", "depends on the user");
export const cpus = (): unknown => unknown("machine_state", "depends on the processor");
export { platform as arch, platform as type, platform as release, platform as version };
