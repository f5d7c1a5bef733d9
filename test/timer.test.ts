import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { longestTimerMs, startTimer } from '../src/timer.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a timer longer than Node can hold fires once, at its time', () => {
  const fire = vi.fn();
  startTimer(2 * longestTimerMs + 10, fire);
  vi.advanceTimersByTime(2 * longestTimerMs + 9);
  expect(fire).not.toHaveBeenCalled();
  vi.advanceTimersByTime(longestTimerMs);
  expect(fire).toHaveBeenCalledOnce();
});

test('it can be cleared after its first stretch', () => {
  const clear = startTimer(2 * longestTimerMs, vi.fn());
  vi.advanceTimersByTime(longestTimerMs + 1);
  clear();
  expect(vi.getTimerCount()).toBe(0);
});
