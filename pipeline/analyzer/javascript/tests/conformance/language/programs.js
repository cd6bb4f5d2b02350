import { EventEmitter } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import fs from "node:fs/promises";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import bump, { count, path } from "./counter.js";
import legacy from "./legacy.cjs";

const caught = (run) => { try { return run(); } catch (error) { return error.name; } };

export const programs = {
  modules: async () => [bump(), bump(), count, new legacy.Shape().describe(), legacy.sum(1, 2, 3), await legacy.later(),
    createRequire(import.meta.url)("./data.json"), Object.keys(await import("./counter.js")).sort()],
  files: async () => [readFileSync(new URL("./data.json", import.meta.url), "utf8"),
    (await fs.readFile(path.join(path.dirname(fileURLToPath(import.meta.url)), "x", "..", "data.json"))).toString(),
    readdirSync(new URL(".", import.meta.url)).filter((name) => path.extname(name) === ".cjs"),
    await fs.readFile(new URL("./absent", import.meta.url)).catch((error) => error.code),
    path.relative("/a/b", "/a/c/d"), path.basename("/a/b.txt", ".txt"), path.normalize("a//b/../../../c/"), path.parse("/a/b.c")],
  addresses: () => { const url = new URL("https://me:pw@example.com:8443/a/../b?x=1#top");
    return [url.origin, url.pathname, url.search, url.href, `${new URL("c", "http://example.com/a/b")}`, caught(() => new URL("nope")),
      encodeURIComponent("a b/é"), decodeURIComponent("%E6%BD%AE")]; },
  classes() {
    class Base { static kinds = []; static { this.kinds.push("base"); } #secret = 1; label = "base";
      constructor() { this.made = new.target.name; } get secret() { return this.#secret; } set secret(v) { this.#secret = v * 2; }
      static make() { return new this(); } say() { return this.label; } static has(o) { return #secret in o; } }
    class Middle extends Base { label = "middle"; }
    class Leaf extends Middle { extra = this.label + "!"; constructor() { super(); this.secret = 4; } say() { return `${super.say()}+leaf`; } }
    class Oops extends Error { constructor() { super("oops", { cause: 1 }); this.name = "Oops"; } }
    class Bag extends Map { first() { return [...this.keys()][0]; } }
    const leaf = Leaf.make();
    return [leaf, leaf.secret, leaf.say(), leaf instanceof Base, Base.has(leaf), Base.has({}), Leaf.kinds, `${new Oops()}`,
      new Oops() instanceof Error, new Bag([["k", 1]]).first(), leaf.constructor.name];
  },
  closures() {
    const early = [], late = [];
    for (let i = 0; i < 3; i++) early.push(() => i);
    for (var j = 0; j < 3; j++) late.push(() => j);
    const named = function self(n) { return n ? n * self(n - 1) : 1; };
    return [early.map((f) => f()), late.map((f) => f()), named(5), hoisted(), named.length, (() => {}).name, named.bind(null, 3)()];
    function hoisted() { return typeof notYet; var notYet; }
  },
  destructuring() {
    const { a, b: { c = 3 } = {}, ["d" + 1]: d, ...rest } = { a: 1, d1: 4, e: 5, f: null };
    const [x, , y = 2, ...more] = "潮🌊ab".split("").length ? [7, 8, undefined, 9] : [];
    let p = 1, q = 2; [p, q] = [q, p];
    const target = {}; ({ a: target.a, z: target.z = 6 } = { a });
    return [a, c, d, rest, x, y, more, p, q, target, { ...null, ...{ 2: "b", 1: "a" }, z: 0 }, Math.max(...new Set([1, 9]))];
  },
  control() {
    const seen = [];
    outer: for (const i of [1, 2, 3]) { for (const k in { u: 1, v: 2 }) { if (i === 2) continue outer; if (i === 3) break outer; seen.push(i + k); } }
    for (const n of [1, 2, 5]) switch (n) { default: seen.push("other"); case 1: seen.push("one"); break; case 2: seen.push("two"); }
    let n = 0; do { n++; if (n < 3) continue; seen.push(n); } while (n < 4);
    const queue = [1]; for (const item of queue) if (item < 4) queue.push(item + 1);
    return [seen, queue, (() => { try { return "try"; } finally { seen.push("finally"); } })(), caught(() => null.x)];
  },
  operators() {
    const o = { n: null, z: 0 }; o.n ??= 1; o.z ||= 2; o.z &&= o.z ** 3; o.z %= 5;
    return [o, o.a?.b.c ?? "none", o.f?.() ?? "none", 1 + "2" - 1, "" + [1, [2, null]] + {}, null == undefined, "1" == 1, 7 >>> 1, ~5, -7 % 3,
      typeof o.n++, o.n, "b" > "a", 0.1 + 0.2, `${1e21} ${1e-7} ${-0}`, delete o.z, "z" in o, void 0 === undefined, +"0x10", `${+"x"}`];
  },
  numbers: () => [parseInt("42px"), parseFloat("1.5e3x"), (255).toString(16), (1.005).toFixed(2), (1234567).toLocaleString("en-US"),
    Number.isInteger(2.0), Math.round(-2.5), Math.floor(7 / 2), Number(" 12 "), Number.MAX_SAFE_INTEGER],
  strings: () => ["潮🌊x".length, [..."潮🌊x"], "潮🌊x".slice(1, 3), "潮🌊x".indexOf("x"), "abc".at(-1), "a".padStart(3, "-"), "ab".repeat(2), " a ".trim(),
    "a,b,,c".split(",", 3), "abc".split(""), "".split(","), "abcb".lastIndexOf("b"), "abc".substring(2, 0), "abcd".substr(-3, 2), "ß".toUpperCase(),
    "🌊".codePointAt(0), String.fromCharCode(72, 105), String.raw`a\n${1}`, ["b", "A", "a", "_"].sort((x, y) => x.localeCompare(y)), "abc".startsWith("b", 1)],
  patterns: () => ["getUserName".replace(/([a-z])([A-Z])/g, "$1_$2"), "a-b".replace(/-(\w)/, (_, c) => c.toUpperCase()), "a.b.c".replaceAll(".", "$&$&"),
    "k=v".match(/(?<key>\w)=(\w)/).groups, "a1b22".match(/\d+/g), [..."x{a}{b}".matchAll(/\{(\w)\}/g)].map((m) => [m[1], m.index]), "a1b".split(/(\d)/),
    /^\p{L}+$/u.test("潮汐"), new RegExp("a/b", "i").source, `${/a/gi}`, "ab".replace(/(?<=a)b/, "!"), "aab".search(/b/), "x".replace(/y?/g, "-"),
    /(a)\1/.test("aa"), "A\nb".replace(/^./gm, "$'"), "é1".replace(/[^\w]/g, "_"), "a b".split(/\s+/), /[\w-.]+/.exec("a-b.c")[0], /{(\w+)}/.exec("{a}")[1],
    (() => { const r = /a/g; r.test("aa"); return r.lastIndex; })()],
  arrays() {
    const list = [3, 1, 2], cut = list.splice(1, 1, 9, 8);
    return [list, cut, list.toSorted((a, b) => a - b), [10, 9].sort(), list.reduce((a, b) => a + b), list.flatMap((n) => [n, [n]]).flat().length,
      Array.from({ length: 2 }, (_, i) => i), Array.from(new Map([[1, 2]])), new Array(2).fill(0), list.findLast((n) => n > 2), list.includes(8),
      [...list.entries()][1], list.concat(1, [2]), list.slice(-2), list.every(Boolean), list.indexOf(7), list.shift(), list.pop(), list.reverse()];
  },
  objects() {
    const hidden = Object.defineProperty({ shown: 1 }, "hidden", { value: 2 }), mark = Symbol("mark");
    const child = Object.create({ inherited: 1 }, { own: { get: () => 3, enumerable: true } }), keys = [];
    for (const key in child) keys.push(key);
    const proxy = new Proxy({}, { get: (_, key) => `<${String(key)}>`, has: () => true });
    return [hidden, hidden.hidden, keys, Object.assign({}, child), Object.fromEntries(Object.entries({ a: 1 }).map(([k, v]) => [v, k])),
      { ...{ [mark]: 1 } }[mark], mark.description, proxy.any, "x" in proxy, Reflect.ownKeys(hidden), structuredClone({ a: [new Set([1]).size] }),
      Object.prototype.toString.call([]), Object.getOwnPropertyDescriptor(hidden, "shown"), Object.hasOwn(child, "inherited")];
  },
  collections() {
    const map = new Map([["a", 1]]).set("b", 2), set = new Set([1, 1, 2]), seen = [];
    map.delete("a"); map.forEach((value, key) => seen.push(key + value));
    function* counting() { yield 1; yield* [2, 3]; }
    const range = { [Symbol.iterator]() { let n = 0; return { next: () => ({ value: n, done: n++ > 1 }) }; } };
    return [seen, map.size, [...set], set.has(2), Object.fromEntries(map), map.keys().next(), [...counting()], [...range], new WeakMap().get(map) ?? null];
  },
  json: () => [JSON.stringify({ a: undefined, b: () => 1, c: [undefined], d: { toJSON: () => "d" }, e: 1.5 }), JSON.stringify({ a: [1, {}], b: [] }, null, 2),
    JSON.stringify({ a: 1, b: 2 }, (k, v) => (k === "a" ? undefined : v)), JSON.parse('{"x":[1,null,"\\ud83c\\udf0a"]}'), caught(() => JSON.parse("{"))],
  async promises() {
    const emitter = new EventEmitter(), heard = [];
    emitter.once("x", (value) => heard.push(value)); emitter.emit("x", 1); emitter.emit("x", 2);
    async function* pages() { yield 1; yield await Promise.resolve(2); }
    for await (const page of pages()) heard.push(page);
    return [heard, await new Promise((resolve) => setTimeout(resolve, 5, "late")), await Promise.all([1, Promise.resolve(2).then((n) => n + 1)]),
      (await Promise.allSettled([Promise.reject(1)]))[0], await Promise.reject(new Error("e")).finally(() => {}).catch((e) => e.message),
      await { then: (resolve) => resolve("thenable") }];
  },
};
