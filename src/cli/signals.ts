import { startTimer } from '../timer.js';

/** npm hands on the Ctrl-C that the terminal has sent already, so one press can arrive twice. */
const echoMs = 500;

/** Fires on Ctrl-C. A second press ends the process. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    controller.abort();
    setTimeout(() => process.off('SIGINT', interrupt), echoMs);
  };
  process.on('SIGINT', interrupt);
  return controller.signal;
}

export function timeoutSignal(ms: number): AbortSignal {
  const controller = new AbortController();
  if (ms <= 0) controller.abort();
  else startTimer(ms, () => controller.abort());
  return controller.signal;
}
