import { expr, read } from '../support/steps.js';

export const echo = { id: 'echo', steps: [read('a', { value: 1 })], output: expr('steps.a.output') };
export const gated = { id: 'gated', steps: [read('a', {}, { approval: 'Go on?' })] };
export const failing = { id: 'failing', steps: [read('a', { fail: {} })] };

export async function collect<T>(items: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
