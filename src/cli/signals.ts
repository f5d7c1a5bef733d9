/** npm hands on the Ctrl-C that the terminal has sent already, so one press can arrive twice. */
const echoMs = 500;
/** Node fires a longer timer at once. */
const longestTimerMs = 2 ** 31 - 1;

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
  const wait = (left: number): void => {
    if (left <= 0) controller.abort();
    else setTimeout(wait, Math.min(left, longestTimerMs), left - longestTimerMs);
  };
  wait(ms);
  return controller.signal;
}
