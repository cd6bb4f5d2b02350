import { typeBuilder } from "./builder.ts";

export const Type = typeBuilder(false);
export default Type;
