/** Node fires a longer timer at once. */
export const longestTimerMs = 2 ** 31 - 1;

/** Like `setTimeout`, for a delay of any length. Gives the function that clears it. */
export function startTimer(ms: number, fire: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    timer = left > longestTimerMs ? setTimeout(wait, longestTimerMs, left - longestTimerMs) : setTimeout(fire, left);
  };
  wait(ms);
  return () => clearTimeout(timer);
}
