import { expect, test } from 'vitest';
import { StretchCursor } from '../../src/calls/stretch.js';
import { limits } from '../../src/limits.js';
import { expr } from '../support/steps.js';

const returned = (output, more = {}) => ({ outcome: { kind: 'returned', output }, calls: 1, ...more });
const error = { type: 'tool_error', message: 'Broke.' };
const call = (after?, args = {}, template?) => ({ tool: 't.read', args, after, template });
const first = { path: ['steps', 'a'], call: 0 };
const cursorOf = (calls, values = []) => new StretchCursor({ calls, values });

/** The places of the calls that may begin now. */
function begin(cursor): number[] {
  const next = cursor.next();
  return next ? [next[0], ...begin(cursor)] : [];
}

/** A cursor whose first call has ended. */
function past(result, second, values = []) {
  const cursor = cursorOf([call(), second], values);
  cursor.next();
  cursor.end(0, result);
  return cursor;
}

test('a call waits until so many have returned, counted from the first', () => {
  const cursor = cursorOf([call(), call(), call(1), call(2), call(3)]);
  expect(begin(cursor)).toEqual([0, 1]);
  cursor.end(1, returned(1));
  expect(begin(cursor)).toEqual([]);
  cursor.end(0, returned(0));
  expect(begin(cursor)).toEqual([2, 3]);
});

test('a stop spares only the calls that the engine has begun', () => {
  const cursor = cursorOf([call(), call(), call(1)]);
  cursor.stop();
  expect(begin(cursor)).toEqual([0, 1]);
  cursor.end(0, returned(0));
  expect([begin(cursor), cursor.report().report.begun]).toEqual([[], 2]);
});

test.each([
  ['throws', { outcome: { kind: 'threw', error }, calls: 1 }],
  ['gives what cannot be used', { outcome: { kind: 'unusable', error, output: 1 }, calls: 1 }],
  ['spends', returned(1, { usage: { tokens: 1, costUsd: 0 } })],
  ['fills the activity', returned('x'.repeat(limits.batchBytes))],
])('nothing begins after a call that %s, not even what does not wait for it', (_, result) => {
  const cursor = cursorOf([call(), call(), call(1)]);
  begin(cursor);
  cursor.end(1, result);
  cursor.end(0, returned(0));
  expect(begin(cursor)).toEqual([]);
});

test('a template reads earlier calls and parts of values, and its arguments are reported', () => {
  const args = { all: expr('[steps.a.output, steps.a.status, steps.a.error, inputs.x.y, inputs.z]') };
  const reads = [first, { path: ['inputs', 'x', 'y'], value: 1 }, { path: ['inputs', 'z'], value: 0 }];
  const cursor = past(returned(7), call(1, args, { reads }), ['z', 'y']);
  const worked = { all: [7, 'completed', null, 'y', 'z'] };
  expect([cursor.next()[1].args, cursor.report().report.args]).toEqual([worked, [[1, worked]]]);
});

test('only a template names a secret, and no output can', () => {
  const secret = expr('secrets.token');
  const cursor = past(returned(secret), call(1, { own: secret, given: expr('steps.a.output') }, { reads: [first] }));
  expect(cursor.next()[1].secrets).toMatchObject([{ path: ['own'] }]);
});

test('arguments that the engine has worked out are not read as a template', () => {
  const args = { text: expr('1 + 1') };
  expect(past(returned(1), call(1, args)).next()[1].args).toEqual(args);
});

test.each([
  ['whose `when` is false', {}, 'steps.a.output == ""'],
  ['whose `when` fails', {}, 'steps.a.output.absent'],
  ['whose arguments fail', { value: expr('steps.a.output.absent') }, undefined],
  ['whose arguments are too large', { value: Array(4).fill(expr('steps.a.output')) }, undefined],
])('a call %s is left to the engine', (_, args, when) => {
  const cursor = past(returned('x'.repeat(limits.batchBytes / 4)), call(1, args, { when, reads: [first] }));
  expect(begin(cursor)).toEqual([]);
  expect(cursor.report().report).toMatchObject({ begun: 1, args: [] });
});

test('a report is repeated until it is forgotten, and what ends meanwhile is kept', () => {
  const cursor = past(returned(0), call(1, { value: expr('steps.a.output') }, { reads: [first] }));
  begin(cursor);
  const { report } = cursor.report();
  expect(cursor.report().report).toEqual({ begun: 2, args: [[1, { value: 0 }]], results: [[0, returned(0)]] });
  cursor.end(1, returned(1));
  cursor.forget(report);
  expect(cursor.report()).toEqual({ report: { begun: 2, args: [], results: [[1, returned(1)]] }, isWhole: true });
});

test('large results are reported in parts, in the order in which they ended', () => {
  const cursor = cursorOf([call(), call(), call()]);
  const large = returned('x'.repeat(limits.outputBytes / 2));
  for (const at of begin(cursor).reverse()) cursor.end(at, large);
  const take = () => {
    const { report, isWhole } = cursor.report();
    cursor.forget(report);
    return [report.results.map(([at]) => at), isWhole];
  };
  expect([take(), take()]).toEqual([
    [[2, 1], false],
    [[0], true],
  ]);
});
