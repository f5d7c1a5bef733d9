import { limits } from '../limits.js';
import type { Outcome } from '../protocol.js';
import { callError } from './call-error.js';

/** Node fires a longer timer at once. */
const longestTimerMs = 2 ** 31 - 1;

/** Returns the function that clears the timer. */
function startTimer(ms: number, fire: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    timer = left > longestTimerMs ? setTimeout(wait, longestTimerMs, left - longestTimerMs) : setTimeout(fire, left);
  };
  wait(ms);
  return () => clearTimeout(timer);
}

function cancelled(mayBeAlive: boolean): Outcome {
  const message = mayBeAlive ? 'The call was cancelled, and the tool did not stop.' : 'The call was cancelled.';
  return { kind: 'cut_off', error: callError('cancelled', message), mayBeAlive };
}

/** Holds a call to its timeout and to `cancel`, even if it ignores the signal that it is given. */
export async function supervise(
  call: (signal: AbortSignal) => Promise<Outcome>,
  timeoutMs: number,
  cancel: AbortSignal,
): Promise<Outcome> {
  const stop = new AbortController();
  const cleanups: (() => void)[] = [];
  const givenUp = new Promise<Outcome>((resolve) => {
    const onTimeout = (): void => {
      const error = callError('timeout', `The tool did not finish within ${timeoutMs / 1000}s.`);
      resolve(cancel.aborted ? cancelled(true) : { kind: 'cut_off', error, mayBeAlive: true });
      stop.abort(new DOMException(error.message, 'TimeoutError'));
    };
    const onCancel = (): void => {
      cleanups.push(startTimer(limits.cancelGraceMs, () => resolve(cancelled(true))));
      stop.abort(cancel.reason);
    };
    cleanups.push(startTimer(timeoutMs, onTimeout), () => cancel.removeEventListener('abort', onCancel));
    if (cancel.aborted) onCancel();
    else cancel.addEventListener('abort', onCancel);
  });
  try {
    const outcome = await Promise.race([givenUp, call(stop.signal)]);
    return outcome.kind === 'threw' && cancel.aborted ? cancelled(false) : outcome;
  } finally {
    for (const cleanup of cleanups) cleanup();
  }
}
