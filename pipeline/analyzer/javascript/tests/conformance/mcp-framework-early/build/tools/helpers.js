export const helper = { name: "not a tool" };
