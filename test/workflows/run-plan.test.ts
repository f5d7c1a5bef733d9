import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { RawValue } from '@temporalio/common';
import { expect, inject, test } from 'vitest';
import { useProject } from '../support/project.js';
import { expr, read, statusesOf, stepOf, write } from '../support/steps.js';

const thrown = { text: 'plain text', nothing: null, object: { type: 7, message: {} } };
const thrower = {
  name: 't.throw',
  description: 'Throws',
  effect: 'read',
  input: { type: 'object' },
  run: ({ what }) => Promise.reject(thrown[what]),
};
const project = useProject({ tools: [thrower] });

const startRaw = (...args) =>
  project.temporal.workflow.start('runPlan', { taskQueue: project.taskQueue, workflowId: randomUUID(), args });

test('outputs flow between steps, and the history names each step', async () => {
  const steps = [read('one', { value: [1, 2] }), write('two', { value: expr('sum(steps.one.output) + inputs.n') })];
  const run = await project.client.start(
    { inputs: { n: null }, steps, output: expr('steps.two.output') },
    { inputs: { n: 4 } },
  );
  expect(await run.result()).toMatchObject({ status: 'completed', output: 7 });
  const handle = project.temporal.workflow.getHandle(run.id);
  const calls = (await handle.fetchHistory()).events.filter((event) =>
    event.activityTaskScheduledEventAttributes?.activityType.name.startsWith('call'),
  );
  expect(calls.map((event) => JSON.parse(Buffer.from(event.userMetadata.summary.data).toString()))).toEqual([
    'one · t.read',
    'two · t.write',
  ]);
  expect(calls.map((event) => event.activityTaskScheduledEventAttributes.retryPolicy.maximumAttempts)).toEqual([3, 1]);
  expect((await handle.describe()).searchAttributes).toMatchObject({ PlanId: ['plan'], PlanStatus: ['completed'] });
});

test('attempts that Temporal makes are counted, under one key', async () => {
  const report = await project.client.execute({
    steps: [read('flaky', { fail: { type: 'connection_error', times: 2 } }, { retry: { delay: '10ms' } })],
  });
  expect(stepOf(report, 'flaky')).toMatchObject({ status: 'completed', attempts: 3 });
  expect(project.callsOf('flaky').map((call) => call.attempt)).toEqual([1, 2, 3]);
  expect(new Set(project.callsOf('flaky').map((call) => call.key)).size).toBe(1);
});

test('an attempt that outlasts its timeout fails as timeout', async () => {
  const report = await project.client.execute({
    steps: [read('slow', { hold: true }, { timeout: '50ms', retry: { attempts: 2, delay: 0 } })],
  });
  expect(stepOf(report, 'slow')).toMatchObject({ status: 'failed', attempts: 2, error: { type: 'timeout' } });
});

test('whatever a tool throws is a step error, and the workflow fails with the report', async () => {
  const steps = Object.keys(thrown).map((what) => ({ id: what, tool: 't.throw', args: { what } }));
  const handle = await startRaw({ plan: { on_failure: 'continue', steps } });
  const { cause } = await handle.result().catch((error) => error);
  expect(cause.type).toBe('failed');
  expect(cause.details[0].steps.map((step) => step.error.type)).toEqual(Array(3).fill('tool_error'));
});

test.each([[[]], [['text']], [[{ plan: 7 }]], [[{ plan: { steps: [] }, input: {} }]]])(
  'the argument %j is refused',
  async (args) => {
    const { cause } = await (await startRaw(...args)).result().catch((error) => error);
    expect([cause.type, cause.details[0].diagnostics[0].code]).toEqual(['refused', 'schema']);
  },
);

test('a cron workflow is refused before any step, with a pointer to schedules', async () => {
  const handle = await project.temporal.workflow.start('runPlan', {
    taskQueue: project.taskQueue,
    workflowId: randomUUID(),
    args: [{ plan: { steps: [write('nightly')] } }],
    cronSchedule: '@every 1s',
  });
  const first = project.temporal.workflow.getHandle(handle.workflowId, handle.firstExecutionRunId);
  const failure = async () =>
    (await first.fetchHistory()).events.at(-1).workflowExecutionFailedEventAttributes?.failure;
  await expect.poll(failure).toBeDefined();
  await handle.terminate();
  expect(await failure()).toMatchObject({ message: expect.stringContaining('temporal schedule create') });
  expect(project.callsOf('nightly')).toEqual([]);
});

test('signals that are malformed or cannot be decoded are refused, and the run goes on', async () => {
  const run = await project.client.start({ steps: [write('gated', {}, { approval: true })] });
  const handle = project.temporal.workflow.getHandle(run.id);
  const undecodable = RawValue.fromPayload({
    metadata: { encoding: Buffer.from('json/plain') },
    data: Buffer.from('{'),
  });
  for (const payload of [undecodable, 'text', null, { step_id: 'gated', decision: 'maybe' }])
    await handle.signal('decide', payload);
  expect(await handle.query('step', 'gated')).toMatchObject({ status: 'awaiting_approval' });
  await handle.signal('decide', { step_id: 'gated', decision: 'approve' });
  expect((await handle.result()).decisions.map((decision) => decision.accepted)).toEqual([
    false,
    false,
    false,
    false,
    true,
  ]);
});

test.each(['abort', 'cancel'])('%s reaches calls in flight, and a write that it cuts off is in doubt', async (way) => {
  const steps = [read('r', { name: `${way} r`, hold: true }), write('w', { name: `${way} w`, hold: true })];
  const run = await project.client.start({ order: 'graph', steps });
  await Promise.all([project.sawCall(`${way} r`), project.sawCall(`${way} w`)]);
  await (way === 'abort' ? run.abort() : project.temporal.workflow.getHandle(run.id).cancel());
  const report = await run.result();
  expect([report.status, statusesOf(report), stepOf(report, 'w').error.type]).toEqual([
    'aborted',
    { r: 'cancelled', w: 'failed' },
    'in_doubt',
  ]);
});

test('the decide update returns its receipt, after the worker has checked the data', async () => {
  const run = await project.client.start({
    steps: [write('edited', { count: 1 }, { approval: true }), { id: 'nap', wait: '20ms' }],
  });
  const modify = (args) =>
    project.temporal.workflow
      .getHandle(run.id)
      .executeUpdate('decide', { args: [{ step_id: 'edited', decision: 'modify', args }] });
  expect(await modify({ count: 'many' })).toMatchObject({ accepted: false, reason: expect.stringContaining('count') });
  expect(await modify({ count: 2 })).toEqual({ accepted: true, reason: null });
  expect((await run.result()).status).toBe('completed');
  expect(project.callsOf('edited').map((call) => call.args.count)).toEqual([2]);
});

test('the result of code is its output, even where it looks like a failure', async () => {
  const report = await project.client.execute({
    steps: [{ id: 'c', code: { language: 'javascript', source: 'result = { success: false }' } }],
  });
  expect(stepOf(report, 'c')).toMatchObject({ status: 'completed', output: { success: false } });
});

test('half of a surrogate pair in a reason ends the run like any other text', async () => {
  const run = await project.client.start({ steps: [{ id: 'ask', task: 'Wait' }] });
  await run.abort({ by: '', reason: '\ud83d' });
  expect((await run.result()).status).toBe('aborted');
});

test('signals that wait for the first task keep their order', async () => {
  const options = {
    taskQueue: project.taskQueue,
    workflowId: randomUUID(),
    args: [{ plan: { steps: [write('held')] } }],
    startDelay: '1s',
  };
  const handle = await project.temporal.workflow.start('runPlan', options);
  for (const name of ['pause', 'unpause', 'pause']) await handle.signal(name);
  const report = await project.client.get(handle.workflowId).wait();
  expect([report.status, report.decisions.map(({ decision }) => decision)]).toEqual([
    'paused',
    ['pause', 'unpause', 'pause'],
  ]);
});

test('costly expressions are spread over several workflow tasks', async () => {
  const steps = [
    read('sums', { value: expr('len([n for n in range(50000) if n > item])') }, { for_each: 'range(40)', batch: 40 }),
  ];
  const run = await project.client.start({ steps });
  expect(stepOf(await run.result(), 'sums').output.at(-1)).toBe(49_960);
  const { events } = await project.temporal.workflow.getHandle(run.id).fetchHistory();
  expect(
    events.filter((event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'callBatch').length,
  ).toBeGreaterThan(1);
});

test('the temporal command shows the answer of a query as JSON', async () => {
  const run = await project.client.start({ steps: [write('a', { value: 5 }, { approval: true })] });
  const query = ['workflow', 'query', '-w', run.id, '--name', 'step', '-i', '"a"', '-o', 'json'];
  const { stdout } = await promisify(execFile)(inject('temporalCli'), [
    ...query,
    '--address',
    inject('temporalAddress'),
  ]);
  expect(JSON.parse(stdout).queryResult).toMatchObject([{ id: 'a', status: 'awaiting_approval', args: { value: 5 } }]);
  await run.abort();
});
