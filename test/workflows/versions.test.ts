// Workers of two engine versions take turns on one task queue.
import { randomUUID } from 'node:crypto';
import proto from '@temporalio/proto';
import { expect, test } from 'vitest';
import { openQueue } from '../client/queue.js';
import { continueWith, forge, payloadsOf } from '../support/forge.js';
import { read, statusesOf, stepOf, write } from '../support/steps.js';

const { CommandType, WorkflowTaskFailedCause } = proto.temporal.api.enums.v1;

/** Temporal also hands a task back when an event comes in as the workflow closes, which is no fault. */
async function failedTasksOf({ temporal }, { id }) {
  const { events } = await temporal.workflow.getHandle(id).fetchHistory();
  return events
    .flatMap((event) => event.workflowTaskFailedEventAttributes ?? [])
    .filter(({ cause }) => cause !== WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_UNHANDLED_COMMAND);
}

test('a run that is open at an upgrade goes on under the new rules', async (context) => {
  const queue = await openQueue(context);
  const stop = await queue.startWorker({ engineVersion: 1 });
  const steps = [
    write('before'),
    { id: 'ask', task: 'Say something', timeout: '50ms' },
    write('gated', {}, { approval: true, needs: [] }),
  ];
  const run = await queue.client.start({ on_failure: 'continue', steps });
  await expect.poll(async () => (await run.requests()).length).toBe(2);
  const versionOf = async () => (await queue.temporal.workflow.getHandle(run.id).query('state')).run.version;
  expect(await versionOf()).toBe(1);
  await stop();

  await queue.startWorker();
  await run.approve('gated');
  const report = await run.result();

  expect(statusesOf(report)).toEqual({ before: 'completed', ask: 'failed', gated: 'completed' });
  expect(stepOf(report, 'ask').error.type).toBe('timeout');
  expect([await versionOf(), queue.callsOf('before').length, await failedTasksOf(queue, run)]).toEqual([2, 1, []]);
});

test('a run that an earlier version ended is resumed', async (context) => {
  const queue = await openQueue(context);
  const stop = await queue.startWorker({ engineVersion: 1 });
  const { run_id } = await queue.client.execute({ steps: [write('kept'), read('flaky', { fail: { times: 1 } })] });
  await stop();

  await queue.startWorker();

  expect((await (await queue.client.get(run_id).resume()).result()).status).toBe('completed');
  expect(queue.calls.map(({ name }) => name)).toEqual(['kept', 'flaky', 'flaky']);
});

test('an older worker refuses by name to resume a newer run, which a newer one then resumes', async (context) => {
  const queue = await openQueue(context);
  let stop = await queue.startWorker();
  const { run_id } = await queue.client.execute({ steps: [read('flaky', { fail: { times: 1 } })] });
  await stop();

  // It cannot replay that history, so it has read the archive.
  stop = await queue.startWorker({ engineVersion: 1 });
  await expect(queue.client.get(run_id).resume()).rejects.toThrow(`"${run_id}" is of engine version 2`);
  await stop();

  await queue.startWorker();
  expect((await (await queue.client.get(run_id).resume()).result()).status).toBe('completed');
});

test('an older worker sets a newer open run aside, and a newer one takes it up with the decisions sent meanwhile', async (context) => {
  const queue = await openQueue(context);
  let stop = await queue.startWorker();
  const run = await queue.client.start({ steps: [write('before'), write('gated', {}, { approval: true })] });
  await run.wait();
  const handle = queue.temporal.workflow.getHandle(run.id);
  const state = await handle.query('state');
  await handle.terminate();
  await stop();
  await continueWith(queue, run.id, state);

  stop = await queue.startWorker({ engineVersion: 1 });
  await handle.signal('decide', { step_id: 'gated', decision: 'approve' });
  expect((await run.status()).error.message).toContain(`"${run.id}" is of engine version 2`);
  expect(await failedTasksOf(queue, run)).toEqual([]);
  await stop();

  await queue.startWorker();
  expect((await run.result()).status).toBe('completed');
  expect(queue.calls.map(({ name }) => name)).toEqual(['before', 'gated']);
});

test('a run whose carried state is damaged says so, and can be aborted', async (context) => {
  const queue = await openQueue(context);
  const run = queue.client.get(randomUUID());
  await continueWith(queue, run.id, { format: 2, run: { version: 2 } });
  await queue.startWorker();

  expect((await run.status()).error.message).toContain(`"${run.id}" is damaged`);
  expect(await run.abort({ reason: 'Lost' })).toMatchObject({ accepted: true });
  expect(await run.result()).toMatchObject({
    status: 'aborted',
    error: { message: expect.stringContaining('damaged') },
  });
  expect(await failedTasksOf(queue, run)).toEqual([]);
});

test.for([
  ['is no state', 'text', 'Its archive, which holds its state, is damaged'],
  ['lacks its parts', { saved: { format: 2, run: {} }, events: 0 }, 'is damaged, and cannot be read'],
])('a resume from an archive that %s is refused, with the run and the cause', async ([, state, cause], context) => {
  const queue = await openQueue(context);
  const id = randomUUID();
  const marker = (activity_type, result) => ({
    commandType: CommandType.COMMAND_TYPE_RECORD_MARKER,
    recordMarkerCommandAttributes: {
      markerName: 'core_local_activity',
      details: { data: payloadsOf({ activity_type }), result: payloadsOf(result) },
    },
  });
  const execution = await forge(queue, id, [
    marker('archiveState', state),
    marker('archive', { events: [] }),
    {
      commandType: CommandType.COMMAND_TYPE_FAIL_WORKFLOW_EXECUTION,
      failWorkflowExecutionCommandAttributes: { failure: {} },
    },
  ]);
  await queue.startWorker();

  const options = { taskQueue: queue.name, workflowId: id, args: [{ resume: { execution } }] };
  const refusal = await queue.temporal.workflow.execute('runPlan', options).catch((error) => error.cause);

  expect(refusal.type).toBe('refused');
  expect(refusal.message).toContain(`run "${id}"`);
  expect(refusal.message).toContain(cause);
});
