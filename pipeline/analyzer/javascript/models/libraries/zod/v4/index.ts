import * as z from "./api.ts";

export * from "./api.ts";
export { z };
export default z;
