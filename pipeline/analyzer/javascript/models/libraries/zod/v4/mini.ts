import * as z from "./mini-api.ts";

export * from "./mini-api.ts";
export { z };
export default z;
