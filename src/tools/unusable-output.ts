import type { Json } from '../protocol.js';

/** An action did its work, and what came of it cannot be used. The message is the next attempt's feedback. */
export class UnusableOutput extends Error {
  constructor(
    message: string,
    readonly output: Json,
  ) {
    super(message);
  }
}
