import { isUnknown, offerFlag, suggestArguments, unknownText } from "passport:host";
import type { Callback, Dynamic, Fields } from "../types.ts";

export { TextDecoder, TextEncoder } from "../web.ts";

export function inherits(child: Dynamic, parent: Dynamic): void {
  child.super_ = parent;
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

export function promisify(action: Callback): Callback {
  return function (this: unknown, ...values: unknown[]) {
    return new Promise((resolve, reject) => {
      action.call(this, ...values, (error: unknown, result: unknown) =>
        error ? reject(error) : resolve(result),
      );
    });
  };
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

export function inspect(): string {
  return unknownText("unmodelled_feature", "`util.inspect` is not modelled");
}
inspect.custom = Symbol.for("nodejs.util.inspect.custom");

export const deprecate = (action: Callback): Callback => action;
export const debuglog = (): Callback => () => undefined;

export function parseArgs(settings: Dynamic = {}): { values: Fields; positionals: string[] } {
  const options: Fields = settings.options ?? {};
  const words: string[] = [...(settings.args ?? process.argv.slice(2))];
  const values: Fields = {};
  const positionals = [];
  for (const [name, option] of Object.entries(options)) {
    suggestArguments(option.type === "string" ? [`--${name}`, "<value>"] : [`--${name}`]);
    if (option.default !== undefined) values[name] = option.default;
  }
  if (settings.allowPositionals) offerFlag([]);
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (isUnknown(word) || !word.startsWith("--")) {
      positionals.push(word);
      continue;
    }
    const name = word.slice(2);
    const value = options[name]?.type === "string" ? words.shift() : true;
    values[name] = options[name]?.multiple ? [value] : value;
  }
  return { values, positionals };
}
