/** Like `Promise.all`, but rejects only after all `promises` have settled, so that no call is still in flight. */
export async function awaitAllOrThrow<T extends readonly unknown[] | []>(promises: T): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
