/* eslint-disable @typescript-eslint/no-explicit-any */
// The parts of Node.js that models use. The runtime provides them.
declare const process: any;
declare function setImmediate(callback: (...args: any[]) => void, ...args: any[]): unknown;
declare module "node:events" {
  export class EventEmitter {
    emit(event: string, ...args: any[]): boolean;
  }
}
declare module "node:fs";
declare module "node:path";
declare module "node:url";
