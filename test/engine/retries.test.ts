import { expect, test } from 'vitest';
import { expr, read, write } from '../support/steps.js';
import { start } from './scenario.js';

const on = { on: ['locked'] };

test.each([
  [read, { retryable: true }, undefined, true],
  [write, { retryable: true }, undefined, true],
  [write, { type: 'rate_limit' }, undefined, true],
  [read, { type: 'connection_error' }, undefined, true],
  [read, { type: 'timeout' }, on, true],
  [write, { type: 'connection_error' }, { on: ['connection_error'] }, false],
  [read, {}, undefined, false],
  [read, {}, 2, true],
  [read, {}, on, false],
  [write, { type: 'locked' }, 5, false],
  [write, { type: 'locked' }, on, true],
  [read, { type: 'security', retryable: true }, 5, false],
])('retry table, row %#', (step, error, retry, retried) => {
  const run = start({ steps: [step('a', {}, retry && { retry })] });
  expect(run.throws('a', error).pass(60_000).calls).toHaveLength(retried ? 2 : 1);
});

test('delays back off to their cap, and the tool can name one', () => {
  const run = start({ steps: [write('a', {}, { retry: { attempts: 5, delay: '1s', backoff: 3, max_delay: '5s' } })] });
  for (const [error, delay] of [
    [{}, 1000],
    [{}, 3000],
    [{}, 5000],
    [{ retryAfterMs: 90_000 }, 90_000],
  ]) {
    expect(run.throws('a', { retryable: true, ...error }).pass(delay - 1).inFlight).toEqual([]);
    expect(run.pass(1).inFlight).toEqual(['a']);
  }
  expect(run.throws('a', { retryable: true }).step('a')).toMatchObject({ status: 'failed', attempts: 5 });
});

test('Temporal gets the attempts that a read has left, and one for a write or for feedback', () => {
  const run = start({ steps: [read('a', {}, { retry: 9, expect: ['x'] }), write('b')] });
  run.ends('a', { kind: 'threw', error: { type: 'timeout', message: 'slow' } }, 2).pass(60_000);
  run.ends('a', { kind: 'unusable', error: { type: 'invalid_output', message: 'no x' }, output: {} }).pass(60_000);
  expect(run.calls.at(-1)).toMatchObject({ attempt: 4, feedback: 'no x' });
  expect(run.returns('a').commands.map((command) => command.maxAttempts)).toEqual([9, 7, 1, 1]);
});

test('a key lasts across attempts, differs between steps, and is the one that expressions read', () => {
  const run = start({ steps: [write('a', { value: expr('step.idempotency_key') }), write('b')] });
  const [first, second, other] = run.throws('a', { retryable: true }).pass(1000).returns('a').calls;
  expect(first.idempotencyKey).toMatch(/^seed-af63dc4c8601ec8c/);
  expect([second.idempotencyKey, first.args.value]).toEqual([first.idempotencyKey, first.idempotencyKey]);
  expect(other.idempotencyKey).not.toBe(first.idempotencyKey);
});
