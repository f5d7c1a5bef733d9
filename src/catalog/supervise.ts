import { limits } from '../limits.js';
import type { Outcome } from '../protocol.js';
import { startTimer } from '../timer.js';
import { callError } from './call-error.js';

/** Tells a call to stop. A signal costs more to make than a quick call does, so there is none until it is read. */
export class Stop {
  aborted = false;
  private readonly controller = new AbortController();

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  abort(reason: unknown): void {
    this.aborted = true;
    this.controller.abort(reason);
  }
}

function cancelled(mayBeAlive: boolean): Outcome {
  const message = mayBeAlive ? 'The call was cancelled, and the tool did not stop.' : 'The call was cancelled.';
  return { kind: 'cut_off', error: callError('cancelled', message), mayBeAlive };
}

/** Holds a call to its timeout and to `cancel`, even if it ignores the signal that it is given. */
export async function supervise(
  call: (stop: Stop) => Promise<Outcome>,
  timeoutMs: number,
  cancel: AbortSignal,
): Promise<Outcome> {
  const stop = new Stop();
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
    const outcome = await Promise.race([givenUp, call(stop)]);
    return outcome.kind === 'threw' && cancel.aborted ? cancelled(false) : outcome;
  } finally {
    for (const cleanup of cleanups) cleanup();
  }
}
