/** Tells what the local stack is doing while a command waits for it. */
import { warn } from './terminal/output.js';
import { safeLines } from './terminal/text.js';

let show: (lines: string[]) => void = warn;

export function showProgress(message: string): void {
  show(safeLines(message));
}

/** For a view that redraws the terminal, where a stray line would shift its frame. Gives the function that ends it. */
export function divertProgress(to: (lines: string[]) => void): () => void {
  show = to;
  return () => void (show = warn);
}
