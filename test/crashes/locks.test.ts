import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { lockWorkflowId } from '../../src/protocol/lock-id.js';
import { read, write } from '../support/steps.js';
import { Deployment, startRenewingServer, unshared, until } from './deployment.js';

const hold = true;
let site, temporal, worker;

beforeAll(async () => {
  const address = inject('temporalAddress');
  site = await Deployment.open(address);
  temporal = new Client({ connection: await Connection.connect({ address }) });
  worker = await site.startWorker();
});
afterAll(() => Promise.all([site.close(), temporal.connection.close()]));

const holderSeenBy = async (run) => (await run.status()).waiting_for?.holder;
const terminate = (run) => temporal.workflow.getHandle(run.id).terminate();

async function queue(lock, step, on = site) {
  const run = await on.client.start({ lock, steps: [step] });
  await until(() => holderSeenBy(run));
  return run;
}

async function holding(lock, step) {
  const run = await site.client.start({ lock, steps: [step] });
  await site.sawCalls(step.id);
  return run;
}

test('waiters are served in order, past those that are gone, through a killed worker', async () => {
  const first = await holding('line', read('first', { hold }));
  const waiters = [];
  for (const name of ['aborted', 'second', 'terminated', 'third', 'last'])
    waiters.push(await queue('line', read(name, { hold: name === 'second' })));
  const [aborted, second, terminated, third, last] = waiters;
  await until(async () => (await site.client.locks()).length > 0);
  expect(await site.client.locks()).toMatchObject([
    { name: 'line', holder: first.id, step: null, waiting: waiters.map(({ id }) => id) },
  ]);
  await Promise.all([aborted.abort(), terminate(terminated)]);
  await worker.kill();
  site.release('first');
  worker = await site.startWorker();
  await site.sawCalls('second');
  expect([await holderSeenBy(last), site.counts('third', 'last')]).toEqual([second.id, [0, 0]]);
  site.release('second');
  const reports = await Promise.all([third.result(), last.result()]);
  expect(reports[0].steps[0].finished_at <= reports[1].steps[0].started_at).toBe(true);
  expect(site.counts('aborted', 'terminated')).toEqual([0, 0]);
  await temporal.workflow.getHandle(lockWorkflowId(site.taskQueue, 'line')).result();
  expect(await site.client.locks()).toEqual([]);
});

test('a terminated holder keeps its lock while its write is alive, also against its own resume', async () => {
  const holder = await holding('slow', write('alive', { hold }));
  const waiter = await queue('slow', read('next'));
  await terminate(holder);
  const resumed = await holder.resume();
  const lock = temporal.workflow.getHandle(lockWorkflowId(site.taskQueue, 'slow'));
  // Only a look that has found the holder gone goes on for long enough to beat.
  await until(async () => (await lock.describe()).raw.pendingActivities.some((each) => each.lastHeartbeatTime));
  expect([site.counts('next'), await holderSeenBy(resumed)]).toEqual([[0], holder.id]);
  site.release('alive');
  expect((await waiter.result()).status).toBe('completed');
  expect([site.calls('alive', 'ended').length, (await resumed.wait()).requests[0].reason]).toEqual([1, 'in_doubt']);
  await resumed.abort();
});

test('all claims of a terminated run go with the one that held, though its id has been resumed', async () => {
  const many = await site.client.start({ steps: [{ id: 'many', task: 'Hold', lock: 'many', for_each: 'range(16)' }] });
  await many.wait();
  const lock = temporal.workflow.getHandle(lockWorkflowId(site.taskQueue, 'many'));
  await until(async () => (await lock.query('lock')).waiting.length === 15);
  const waiter = await queue('many', read('behind', { hold }));
  await terminate(many);
  await many.resume({ plan: { steps: [{ id: 'other', task: 'Wait' }] } });
  await site.sawCalls('behind');
  const { events } = await lock.fetchHistory();
  const looks = events.filter((event) => event.activityTaskCompletedEventAttributes);
  expect(looks).toHaveLength(1);
  await Promise.all([waiter.abort(), many.abort()]);
});

test('an aborted holder keeps its lock while a worker that Temporal has lost is still making its write', async () => {
  const holder = await holding('lost', write('unheard', { hold }));
  const waiter = await queue('lost', read('after'));
  const handle = temporal.workflow.getHandle(holder.id);
  const pending = async () => (await handle.describe()).raw.pendingActivities;
  const [{ activityId }] = await pending();
  await temporal.activity.fail({ workflowId: holder.id, activityId }, new Error('Lost'));
  const isSettling = async (not) =>
    (await pending()).find((each) => each.lastHeartbeatTime && !not.includes(each.activityId));
  await until(() => isSettling([activityId]));
  const first = await isSettling([activityId]);
  await holder.abort();
  await until(() => isSettling([activityId, first.activityId]));
  expect(site.counts('after')).toEqual([0]);
  site.release('unheard');
  expect([(await waiter.result()).status, site.calls('unheard', 'ended').length]).toEqual(['completed', 1]);
});

test('a holder, a waiter and the lock itself all continue as new, and keep their places', async () => {
  const server = await startRenewingServer(inject('temporalCli'), 30);
  const renewing = await Deployment.open(server.address, unshared);
  onTestFinished(async () => {
    await renewing.close();
    await server.teardown();
  });
  await renewing.startWorker();
  const busy = read('busy', {}, { for_each: 'range(12)', concurrency: 1 });
  const holder = await renewing.client.start({ lock: 'a', steps: [busy, { id: 'end', receive: 'end' }] });
  await holder.wait();
  const steps = [write('locked', {}, { lock: 'a' }), busy, { id: 'idle', receive: 'never' }];
  const waiter = await renewing.client.start({ order: 'graph', steps });
  await until(async () => (await waiter.requests()).length > 0 && (await waiter.step('busy')).status === 'completed');
  const others = [];
  for (const name of ['x', 'y', 'z']) others.push(await queue('a', read(name), renewing));
  const hasRenewed = async (id) => {
    const { runId, raw } = await server.client.workflow.getHandle(id).describe();
    return runId !== raw.workflowExecutionInfo.firstRunId;
  };
  const ids = [holder.id, waiter.id, lockWorkflowId(renewing.taskQueue, 'a')];
  expect([await Promise.all(ids.map(hasRenewed)), renewing.counts('locked', 'x')]).toEqual([
    [true, true, true],
    [0, 0],
  ]);
  await server.client.workflow.getHandle(holder.id).terminate();
  await others[2].result();
  expect(renewing.counts('locked', 'x', 'y', 'z')).toEqual([1, 1, 1, 1]);
});
