// Corners in which a promise is easy to break. Most involve a revision or a resume.
import { expect, test } from 'vitest';
import { expr, read, write } from '../support/steps.js';
import { start } from './scenario.js';

test('a loop that is left out while its instance is escalated shows the error', () => {
  const run = start({ on_failure: 'escalate', steps: [read('a', {}, { for_each: [1] })] }).throws('a[0]');
  expect(run.revise({ steps: [] }).step('a')).toMatchObject({ status: 'failed', error: { type: 'tool_error' } });
});

test('a step that has polled, and a wait that has finished, stay in the report when they are left out', () => {
  const polls = read('a', {}, { until: { when: 'output', every: '1h' } });
  const waits = { id: 'b', wait: expr('item'), for_each: ['1s', '1h'] };
  const run = start({ order: 'graph', steps: [polls, waits] }).returns('a', false);
  expect(run.pass(1000).revise({ steps: [] }).statuses).toMatchObject({ a: 'cancelled', 'b[0]': 'completed' });
});

test('a loop with a write in doubt cannot be redone until somebody has answered for it', () => {
  const run = start({ steps: [write('a', {}, { for_each: [1] })] }).resume(undefined, { from: 'a' });
  expect(run.refusal).toMatchObject([{ message: expect.stringContaining('in doubt') }]);
  expect(run.resume().requests).toMatchObject([{ step_id: 'a[0]', reason: 'in_doubt' }]);
});

test('a write in doubt that a resume skips still fails the run', () => {
  const run = start({ steps: [write('a')] }).resume({ steps: [write('a', {}, { when: 'False' })] });
  expect(run.report).toMatchObject({ status: 'failed', steps: [{ status: 'failed', error: { type: 'in_doubt' } }] });
});

test.each([{ for_each: [1] }, { when: '1 / 0', optional: true }])('a write in doubt asks when given %j', (fields) => {
  const run = start({ steps: [write('a')] }).resume({ steps: [write('a', {}, fields)] });
  expect(run.requests).toMatchObject([{ step_id: 'a', reason: 'in_doubt' }]);
  expect(run.calls).toHaveLength(1);
});

test('renaming a step while its doubt is being asked about does not repeat the write', () => {
  const run = start({ steps: [write('a')] }).isCutOff('a');
  run.revise({ order: 'graph', steps: [{ ...write('a'), id: 'b' }] });
  expect(run.requests.map(({ id, reason }) => `${id} ${reason}`)).toEqual(['a@1 in_doubt', 'b@1 in_doubt']);
  expect(run.calls).toHaveLength(1);
});

test('skipping a loop does not hide the doubt of its instance', () => {
  const loop = write('a', {}, { for_each: [1] });
  const run = start({ steps: [loop] }).resume({ steps: [{ ...loop, when: 'False', optional: true }] });
  expect(run.report).toMatchObject({ status: 'failed', error: { type: 'in_doubt' } });
});

test('a loop that ran, was to be redone and is then left out stays in the report', () => {
  const run = start({ steps: [read('a'), write('b', {}, { for_each: [1], needs: ['a'] })] });
  run.returns('a').returns('b[0]').resume(undefined, { from: 'a' }).throws('a').resume({ steps: [] });
  expect(run.step('b')).toMatchObject({ superseded: true });
});

test('a sub-plan that is rejected after a resume stays rejected', () => {
  const run = start({ steps: [{ id: 'a', approval: true, plan: { steps: [read('b')] } }] });
  run.decide('a@1', 'approve').throws('a/b').resume().decide('a@2', 'reject').resume();
  expect(run.report).toMatchObject({ status: 'rejected', requests: [] });
});

test('the model judges a step whose arguments cannot be resolved', () => {
  const run = start({ judge: { llm: true }, steps: [read('a', { n: expr('1 / 0') })] });
  expect(run.take('judge').question.error.type).toBe('expression');
});

test('a rule cannot retry arguments that fail', () => {
  const rules = [{ id: 'again', when: 'not success', action: 'retry' }];
  const run = start({ judge: { rules }, steps: [read('a', { n: expr('1 / 0') })] });
  expect(run.report).toMatchObject({ status: 'failed', error: { type: 'expression' } });
});

test('an undo in doubt is asked about in the next rollback, though its step started afresh', () => {
  const undo = { tool: 't.write', args: {}, also_failed: true };
  const run = start({ rollback: true, steps: [write('a', {}, { undo })] }).throws('a');
  run.isCutOff('a').decide('a@1', 'fail').resume().throws('a');
  expect(run.inFlight).toEqual([]);
  expect(run.requests).toMatchObject([{ id: 'a@2', reason: 'in_doubt' }]);
});

test('a doubt that has followed a rename still holds for the old id', () => {
  const run = start({ steps: [write('a')] }).resume({ steps: [{ ...write('a'), id: 'b' }] });
  run.signal('abort').resume(undefined, { from: 'a' });
  expect(run.calls).toHaveLength(1);
  expect(run.requests[0].reason).toBe('in_doubt');
});

test('a loop that ran stays in the report after it was redone, resumed and left out', () => {
  const run = start({ steps: [read('a', {}, { for_each: [1], approval: true })] });
  run.decide('a[0]', 'approve').returns('a[0]').resume(undefined, { from: 'a' }).resume().revise({ steps: [] });
  expect(run.step('a')).toMatchObject({ superseded: true });
});

test('an always step does not wait for a sub-plan that no revision can bring', () => {
  const plan = { order: 'graph', steps: [read('a'), { id: 'b', plan: { goal: 'Tidy up' }, run_if: 'always' }] };
  expect(start(plan).throws('a').plans(null).status).toBe('failed');
  expect(start(plan).plans(null).throws('a').status).toBe('failed');
});

test('a write in doubt that is left out before its turn is reported as in doubt', () => {
  const run = start({ steps: [write('a')] }).resume({ steps: [{ id: 'b', task: 'First' }, write('a')] });
  expect(run.revise({ steps: [] }).step('a')).toMatchObject({ status: 'failed', error: { type: 'in_doubt' } });
});

test('redoing the old id of a renamed step does not repeat the write that the new id has in doubt', () => {
  const run = start({ steps: [write('a')] }).throws('a');
  run.resume({ order: 'graph', steps: [{ ...write('a'), id: 'b' }] }).resume(undefined, { from: 'a' });
  expect(run.calls).toHaveLength(2);
  expect(run.requests.map(({ reason }) => reason)).toEqual(['in_doubt', 'in_doubt']);
});

test('undoing a superseded sub-step does not open its completed parent again', () => {
  const undo = { tool: 't.write', args: {}, also_failed: true };
  const planOf = (inner) => ({ rollback: true, steps: [{ id: 'a', plan: { steps: [inner] } }, read('z')] });
  const run = start({ ...planOf(write('b', {}, { undo })), on_failure: 'replan' }).throws('a/b');
  run.revise(planOf(read('c'))).returns('a/c');
  const { finished_at } = run.step('a');
  run.throws('z').returns('a/b').pass(1000).resume();
  expect(run.step('a')).toMatchObject({ status: 'completed', finished_at });
});

test('nothing waits, at any depth, inside a sub-plan whose new arguments await approval', () => {
  const inner = [write('b', { n: expr('inputs.n') }, { for_each: [1], approval: true })];
  const planOf = (n) => ({
    steps: [{ id: 'a', plan: { inputs: { n: 0 }, steps: inner }, args: { n }, approval: true }],
  });
  const run = start(planOf(1)).decide('a', 'approve').revise(planOf(2));
  expect(run.requests).toMatchObject([{ id: 'a@2' }]);
  expect(run.decide('a@2', 'approve').requests).toMatchObject([{ id: 'a/b[0]@2', args: { n: 2 } }]);
});

test.each([
  { before: 1, after: undefined, status: 'rejected' },
  { before: undefined, after: 1, status: 'completed' },
])('a rejected instance is held to a revised `tolerate`: $before, then $after', ({ before, after, status }) => {
  const planOf = (tolerate) => ({ steps: [read('a', {}, { for_each: [1, 2], approval: true, tolerate })] });
  const run = start(planOf(before)).decide('a[0]', 'reject').revise(planOf(after));
  expect(run.decide('a[1]@2', 'approve').returns('a[1]').status).toBe(status);
});

test('a doubt keeps its cause when the retry that it was granted is rejected', () => {
  const run = start({ steps: [read('first'), write('a', {}, { approval: true })] }).returns('first');
  run.decide('a', 'approve').resume().decide('a@2', 'retry').decide('a@3', 'reject');
  expect(run.step('a')).toMatchObject({ status: 'rejected', error: { type: 'in_doubt' } });
  expect(run.resume(undefined, { from: 'a' }).requests).toMatchObject([{ reason: 'in_doubt' }]);
});

test('a tool is not asked about an edited write as if it had the arguments of the plan', () => {
  const environment = { tools: { 't.write': { effect: 'write', reconciles: true } } };
  const run = start({ steps: [write('a', { n: 1 }, { approval: true })] }, { environment });
  run.decide('a', 'modify', { args: { n: 2 } });
  run.send({ type: 'checked', job: run.take('check').job, problem: null }).resume();
  expect(run.commands.map(({ type }) => type)).not.toContain('reconcile');
  expect(run.requests).toMatchObject([{ reason: 'in_doubt', context: { former_args: { n: 2 } } }]);
});

test('a step whose only call was its undo stays in the report when it is left out', () => {
  const a = write('a', { n: expr('1 / 0') }, { on_failure: 'escalate', undo: { tool: 't.write', args: {} } });
  const run = start({ rollback: true, steps: [a, read('z')] }).decide('a', 'complete');
  run.throws('z').returns('a').resume().revise({ steps: [] });
  expect(run.step('a')).toMatchObject({ superseded: true });
});

test('a loop stays completed though an instance that it tolerates was rejected and undone', () => {
  const undo = { tool: 't.read', args: {} };
  const loop = write(
    'a',
    {},
    { for_each: [1], approval: true, undo, judge: { rules: [{ when: 'True', action: 'escalate' }] } },
  );
  const planOf = (more) => ({
    rollback: true,
    steps: [
      { ...loop, ...more },
      { id: 'z', task: 'Wait', needs: 'a' },
    ],
  });
  const run = start(planOf()).decide('a[0]', 'approve').returns('a[0]').decide('a[0]@2', 'replan').plans(planOf());
  run
    .decide('a[0]@3', 'reject')
    .returns('a[0]')
    .resume(planOf({ tolerate: 1 }));
  const { status, finished_at } = run.step('a');
  expect(status).toBe('completed');
  expect(
    run
      .pass(1000)
      .revise(planOf({ tolerate: 1 }))
      .step('a'),
  ).toMatchObject({ status, finished_at });
});

test('a write that a revision adds beside its twin in doubt asks too, unlike a twin from the same plan', () => {
  const planOf = (...ids) => ({ order: 'graph', concurrency: 1, steps: ids.map((id) => ({ ...write('a'), id })) });
  const run = start(planOf('a', 'twin'))
    .isCutOff('a')
    .returns('twin')
    .revise(planOf('a', 'twin', 'again'));
  expect(run.callsOf('again')).toEqual([]);
  expect(run.requests.map(({ id, reason }) => [id, reason])).toEqual([
    ['a@1', 'in_doubt'],
    ['again@1', 'in_doubt'],
  ]);
});
