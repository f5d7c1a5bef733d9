import { expect, test } from 'vitest';
import { parseDuration } from '../../src/expression/index.js';

test.each([
  ['250ms', 250],
  ['1.1s', 1100],
  ['1h30m', 5_400_000],
  ['7d', 604_800_000],
  ['0.1ms', 1],
  ['2.5', 2500],
  [30, 30_000],
  [0, 0],
])('%j is %d ms', (value, ms) => expect(parseDuration(value)).toBe(ms));

test.each(['', 's', '-1s', '1h30', '1w', 'x1s', '99999d', -1, NaN, Infinity, null, true])(
  '%j is no duration',
  (value) => expect(parseDuration(value)).toBeUndefined(),
);
