import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** Far more than a restart takes on a busy machine. */
export const patienceMs = 240_000;
const pollMs = 10;

/** Whether it came true in time. */
export async function within(ms, isTrue) {
  for (const end = Date.now() + ms; !isTrue(); await sleep(pollMs)) if (Date.now() > end) return false;
  return true;
}

export async function waitFor(what, isTrue) {
  assert(await within(patienceMs, isTrue), `Waited ${patienceMs / 1000} s in vain for ${what}.`);
}

/** Calls `act` with the number of the round, and pauses. Gives a function that stops it after the present round. */
export function keepDoing(pauseMs, act) {
  let isStopped = false;
  const stopped = (async () => {
    for (let round = 0; !isStopped; round++) {
      await act(round);
      await sleep(pauseMs);
    }
  })();
  return () => {
    isStopped = true;
    return stopped;
  };
}
