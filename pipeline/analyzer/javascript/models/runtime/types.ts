// eslint-disable-next-line @typescript-eslint/no-explicit-any -- built-ins take whatever a program hands them
export type Dynamic = any;
export type Callback = (...values: Dynamic[]) => Dynamic;
export type Fields = Record<PropertyKey, Dynamic>;
