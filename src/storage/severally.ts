import { limits } from '../limits.js';

/** Does the work for each item, a few at a time, and keeps their order. */
export async function severally<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
  width: number = limits.pieces.blobsAtOnce,
): Promise<Result[]> {
  const results: Result[] = [];
  const waiting = [...items.entries()].reverse();
  const lane = async (): Promise<void> => {
    for (let next = waiting.pop(); next; next = waiting.pop()) results[next[0]] = await work(next[1]);
  };
  await Promise.all(Array.from({ length: width }, lane)).finally(() => waiting.splice(0));
  return results;
}
