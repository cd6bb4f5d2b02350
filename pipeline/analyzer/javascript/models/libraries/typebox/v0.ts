import { typeBuilder } from "./builder.ts";

export const Type = typeBuilder(true);
