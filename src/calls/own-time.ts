/** Times a call apart from the calls beside it. Sixteen that take turns on one thread each seem sixteen times as slow. */
// Not the global one, which fake timers replace with one that has no such method.
import { performance } from 'node:perf_hooks';

/** Each beginning and each end of a call in this process. */
let moves = 0;

/** Gives the function that ends the timing: all the time that the process was idle, and the call's share of the rest. */
export function startTiming(): () => number {
  const before = performance.eventLoopUtilization();
  const first = ++moves;
  return () => {
    const { idle, active } = performance.eventLoopUtilization(before);
    return idle + active / (++moves - first);
  };
}
