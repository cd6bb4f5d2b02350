export * from "../timers.ts";
