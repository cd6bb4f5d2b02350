export const isMainThread = true;
export const parentPort = null;
