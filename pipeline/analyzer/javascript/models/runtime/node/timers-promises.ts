export async function setTimeout(_delay: number, value?: unknown): Promise<unknown> {
  return value;
}

export async function setImmediate(value?: unknown): Promise<unknown> {
  return value;
}
