import { describe, expect, test } from 'vitest';
import { restoreRun, saveRun } from '../../src/engine/index.js';
import { expr, read, write } from '../support/steps.js';
import { start } from './scenario.js';

const reconciling = { environment: { tools: { 't.write': { effect: 'write', reconciles: true } } } };
const finds = (run, found) => run.send({ type: 'reconciled', job: run.take('reconcile').job, found });
const returned = (output) => ({ outcome: { kind: 'returned', output }, calls: 1 });

describe('doubt', () => {
  const cutOff = (mayBeAlive) => start({ steps: [write('a')] }, reconciling).isCutOff('a', mayBeAlive);

  test('done completes the step with no second call', () => {
    expect(finds(cutOff(true), { kind: 'done', outcome: returned(7).outcome }).step('a')).toMatchObject({
      status: 'completed',
      output: 7,
      attempts: 1,
    });
  });

  test('not done allows another attempt, unless the first may be alive', () => {
    expect(finds(cutOff(false), { kind: 'not_done' }).pass(1000).calls).toHaveLength(2);
    expect(finds(cutOff(true), { kind: 'not_done' }).pass(60_000).requests).toMatchObject([{ reason: 'in_doubt' }]);
  });

  test('a tool that is unsure leaves it to a person', () => {
    expect(finds(cutOff(false), { kind: 'unsure', message: 'no route' }).requests[0].message).toMatch(/no route/);
  });

  test('a write that never began spends no attempt, and waits for a store that cannot be written', () => {
    const run = start({ steps: [write('a', {}, { retry: 1 })] })
      .ends('a', { kind: 'not_begun' }, 0)
      .ends('a', { kind: 'not_begun', trouble: 'disk full' }, 0);
    expect(run.step('a').error.message).toBe('disk full');
    expect(run.pass(60_000).returns('a').step('a')).toMatchObject({ status: 'completed', attempts: 1, error: null });
  });
});

describe('batches', () => {
  const loop = (size, batch, more) => ({
    steps: [read('m', { value: expr('item') }, { for_each: `range(${size})`, batch, ...more })],
  });
  const answer = (run, resultOf) => {
    const { job, calls } = run.take('batch');
    return run.send({ type: 'batched', job, results: calls.map((call) => resultOf(call.args.value)) });
  };

  test('they share the slots, and the report is that of single calls', () => {
    const run = start(loop(10, 5));
    expect(run.commands.map(({ calls, lanes }) => [calls.length, lanes])).toEqual([
      [5, 5],
      [5, 5],
    ]);
    const single = start(loop(10));
    for (let at = 0; at < 10; at++) single.returns(`m[${at}]`, at);
    expect(answer(answer(run, returned), returned).report).toEqual(single.report);
  });

  test('the lanes of all batches stay within concurrency', () => {
    expect(start(loop(2000, 100)).commands.reduce((sum, { lanes }) => sum + lanes, 0)).toBe(16);
  });

  test('only the instance that failed is tried again', () => {
    const failed = { outcome: { kind: 'threw', error: { type: 'timeout', message: 'slow' } }, calls: 1 };
    const run = answer(start(loop(3, 3)), (item) => (item === 1 ? failed : returned(item))).pass(1000);
    expect(run.calls).toMatchObject([{ stepId: 'm[1]', attempt: 2 }]);
  });
});

test('a run that is saved and restored keeps its requests, timers, receipts and queue', () => {
  const run = start({
    order: 'graph',
    steps: [write('g', {}, { approval: true }), write('q', {}, { approval: true }), { id: 'z', wait: '1h' }],
  });
  run.signal('pause').decide('q', 'approve', { token: 't' });
  run.run = restoreRun(JSON.parse(JSON.stringify(saveRun(run.run))));
  run.decide('g', 'reject', { token: 't' }).decide('g', 'approve').signal('unpause').pass(3_600_000);
  expect([run.inFlight, run.statuses.z]).toEqual([['g', 'q'], 'completed']);
});
