export let count = 0;
export default function bump() { return ++count; }
export * as path from "node:path";
