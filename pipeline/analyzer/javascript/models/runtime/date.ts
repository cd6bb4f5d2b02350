// Nothing is known of a date but that it is one, and whether it was made from nothing, which validators ask.
import { brand, install, isUnknown, unknown, unknownText } from "passport:host";

const REASON = "depends on the clock or the time zone";
const number = (): number => Number(unknown("machine_state", REASON));
const text = (): string => unknownText("machine_state", REASON);

export class Date {
  static now = number;
  static parse = number;
  static UTC = number;
  #isInvalid: boolean;

  constructor(...parts: unknown[]) {
    brand(this, "Date");
    this.#isInvalid = parts.length > 0 && !isUnknown(parts[0]) && parts[0] === undefined;
  }

  getTime(): number {
    return this.#isInvalid ? NaN : number();
  }

  setTime(): number {
    this.#isInvalid = false;
    return number();
  }
}

const fields = ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"];
const numeric = [
  "valueOf",
  "getTimezoneOffset",
  ...fields.flatMap((field) => [`get${field}`, `getUTC${field}`, `set${field}`]),
];
const textual = ["", "ISO", "UTC", "Date", "Time", "Locale", "LocaleDate", "LocaleTime"].map(
  (form) => `to${form}String`,
);
for (const name of numeric) install(Date.prototype, { [name]: number });
for (const name of [...textual, "toJSON"]) install(Date.prototype, { [name]: text });
