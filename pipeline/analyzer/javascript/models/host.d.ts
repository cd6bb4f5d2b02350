/** What the analyzer offers to models. */
declare module "passport:host" {
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- an unknown may stand anywhere
  type Anything = any;

  export type TransportName = "stdio" | "sse" | "streamable-http" | "websocket";

  export interface ServerHandle {
    /** A list as it would go on the wire, or undefined if it is not offered. */
    list(kind: "tools" | "prompts" | "resources" | "resourceTemplates"): Anything;
    /** `{ serverInfo, instructions }`. */
    info(): Anything;
    /** Calls a tool through the server's own dispatch. */
    call(name: string, given: object): Anything;
    /** Prepares for calls from any client. */
    hearClient(): void;
  }

  /** A value that is not known. `cause` is a short snake_case name that gaps are counted by. */
  export function unknown(cause: string, reason: string): Anything;
  /** An unknown text that is not empty. */
  export function unknownText(cause: string, reason: string): string;
  /** An unknown whose members have the summaries of this path. */
  export function unknownOf(path: string, cause: string, reason: string): Anything;
  /** Gives its argument. If that is unknown, an unknown error may be thrown here. */
  export function mayFail<T>(value: T): T;
  /** Something calls the function any number of times, at times that are not known. */
  export function callAnyTime(callback: unknown, reason: string): void;
  /** The function is called for a signal or the program's end. */
  export function callAtEnd(callback: unknown): void;
  /** The object stands for a part of a library: what it lacks is unknown, not absent. */
  export function partOf<T>(model: T, path: string): T;
  /** Always answers for certain. */
  export function isUnknown(value: unknown): boolean;
  export function causeOf(value: unknown): string | undefined;
  /** A text as far as it is known, with U+FFFD for each unknown piece. */
  export function sketchOf(text: string): string;
  /** For a value that is one object or nothing, that object. */
  export function likely<T>(value: T): T;

  /** Records what the sinks say of this path and arguments. Gives `result`, with their origins. */
  export function noteCall<T>(path: string, result: T, ...given: unknown[]): T;
  /** Gives the unknown, as one that is worked out from these values. */
  export function derivedFrom<T>(result: T, ...values: unknown[]): T;
  /** Gives the unknown, which an effect's target spells as this text. */
  export function standingFor<T>(value: T, text: string): T;
  /** Whether a tool is being called. */
  export function isCalling(): boolean;
  /** Whether code without a model has called the code that is running. */
  export function isCallingBack(): boolean;
  /** Whether files outside the package may be there. */
  export function mayHaveFiles(): boolean;
  export function hasRunProgram(): boolean;

  /** A server has been built. */
  export function registerServer(handle: ServerHandle): void;
  /** A server has been connected to a transport. */
  export function serve(handle: ServerHandle, transport?: TransportName): void;
  /** This path waits for requests, though the server behind it is not known yet. */
  export function listen(): void;
  export function hasServer(): boolean;
  export function isServing(): boolean;
  export function noteTransport(name: string): void;
  /** An MCP client connects. */
  export function noteClient(): void;
  /** Another program is started. */
  export function noteProcess(): void;
  /** A copy of this SDK is part of the package's own code. */
  export function noteBundled(name: string): void;
  /** A command line to try if the default one yields no server. `<value>` stands for a user's value. */
  export function suggestArguments(words: string[]): void;
  /** A flag that a user may give, with "<value>" for its value. No words stand for any argument. */
  export function offerFlag(words: string[]): void;
  /** A callback to call with unknown arguments if nothing is served otherwise. */
  export function defer(callback: unknown): void;
  export function takeDeferred(): Anything[];

  /** Whether the source that has been read could answer for tools by hand. */
  export function expectsConversation(): boolean;
  /** Hands `post` the body of each request of a client, and gives whether a server answered. */
  export function converse(post: (body: string) => void, transport: TransportName): boolean;
  /** JSON, or its text, that the program sends. */
  export function noteMessage(message: unknown): void;

  /** The version chosen for a modelled package. */
  export function version(name: string): string;
  export function declares(name: string): boolean;

  // The rest serves the runtime's own models.
  export function readVariable(name: string): string | undefined;
  export function variableNames(): string[];
  /** The text of a request to call a tool, if this run is for one. */
  export function scriptedCall(): string | undefined;
  export function readArguments(): string[];
  export function entryPath(): string;
  export function exit(code: unknown): never;
  /** Calls a function and goes on whether it returns, throws, exits or hangs. */
  export function attempt(action: () => unknown): void;
  /** A package file's text, by its absolute path. */
  export function readFile(path: string): string | undefined;
  /** What a file holds that the package lacks, if the user is taken to have written it. */
  export function userFile(path: string): string | undefined;
  export function listFolder(path: string): string[] | undefined;
  export function createRequire(path: string): Anything;
  export function parseYaml(text: string): Anything;
  /** Copies methods and accessors onto a built-in, hidden from enumeration. */
  export function install(target: object, source: object): void;
  /** Gives `made`, whose order is as well known as that of `source`. */
  export function orderedLike<T>(made: T[], source: unknown): T[];
  /** The positions that an array has now, with `hole` for each that is empty. */
  export function elements(items: unknown): Iterable<Anything>;
  export const hole: symbol;
  export function withHoles(items: unknown[]): Anything[];
  /** Puts everything in doubt if this array's methods would make arrays of another class. */
  export function checkSpecies(items: unknown): void;
  /** Throws a built-in error, whose message is not known. */
  export function refuse(errorClass: string, what: string): never;
  /** What `Object.prototype.toString` calls the object. */
  export function brand(target: object, name: string): void;
  /** A use of a built-in that is not modelled, and may do anything with these values. */
  export function unmodelledUse(what: string, values: unknown[]): Anything;
  /** Something happens that is not modelled, and may change anything. */
  export function unfollowed(what: string): Anything;
  /** Lets tasks share an object that the runtime keeps in order itself. */
  export function synchronized<T>(shared: T): T;
  /** What follows comes after every task that waits for nothing. */
  export function idle(): void;
  /** Runs a task that may come before or after the reactions of promises. */
  export function outOfTurn(action: () => unknown): void;
  export function currentTask(): unknown;
  /** What follows comes after that task. */
  export function after(task: unknown): void;
  /** Whether it is known when the promise settles, compared with others. */
  export function isTimely(promise: unknown): boolean;
  export function isBuiltInPromise(constructor: unknown): boolean;
  export function onUnhandledRejection(listener: unknown): void;
  /** Every object that has this own property, oldest first. */
  export function objectsWith(key: string): Anything[];

  /** The values of the variables nearest around a function. */
  export function captured(action: unknown): Anything[];
  export const iteratorPrototype: object;
}
