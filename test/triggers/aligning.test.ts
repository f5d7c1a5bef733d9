// What a starting worker does to the schedules of a real server.
import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { Temporal } from '../../src/client/connection.js';
import { Triggers } from '../../src/client/triggers.js';
import { resolveConfig } from '../../src/config/index.js';
import { alignSchedules } from '../../src/worker/schedules.js';
import { serverThatDenies } from './denying-server.js';

const address = inject('temporalAddress');
const nightly = { cron: '30 2 * * *', timezone: 'Europe/Berlin' };
let client;
beforeAll(async () => {
  client = new Client({ connection: await Connection.connect({ address }) });
});
afterAll(() => client.connection.close());

function configOf(queue, schedules) {
  const triggers = Object.entries(schedules).map(([name, schedule]) => [name, { plan: 'p', schedule }]);
  return resolveConfig({ temporal: { address, task_queue: queue }, triggers: Object.fromEntries(triggers) }, tmpdir());
}

/** Gives what the worker logs. */
async function start(queue, schedules, at = address) {
  const lines = [];
  const note = (line) => lines.push(line);
  await alignSchedules(configOf(queue, schedules), at, { info: note, warn: note });
  return lines;
}

async function triggersOf(queue, schedules) {
  const temporal = await Temporal.connect(configOf(queue, schedules), {});
  onTestFinished(() => temporal.close());
  return new Triggers(temporal);
}

async function idsIn(queue) {
  const ids = [];
  for await (const { scheduleId } of client.schedule.list()) if (scheduleId.includes(queue)) ids.push(scheduleId);
  return ids.sort();
}

function newQueue() {
  const queue = `test-${randomUUID()}`;
  onTestFinished(async () => {
    for (const id of await idsIn(queue))
      await client.schedule
        .getHandle(id)
        .delete()
        .catch(() => undefined);
  });
  return queue;
}

const handleOf = (queue, name = 'job') => client.schedule.getHandle(`trigger:${queue}:${name}`);
const said = (deed) => [`The schedule of the trigger "job" was ${deed}.`];

test('a schedule is created, left alone while it agrees, and updated with its pause kept', async () => {
  const queue = newQueue();
  const changed = { job: { every: '1d', overlap: 'queue', catch_up: '5m' } };
  const triggers = await triggersOf(queue, changed);
  expect(await triggers.list()).toMatchObject([{ state: 'missing', next_times: [] }]);
  await expect(triggers.fire('job')).rejects.toMatchObject({ code: 'no_schedule' });

  expect(await start(queue, { job: nightly })).toEqual(said('created'));
  expect((await handleOf(queue).describe()).policies).toMatchObject({ overlap: 'SKIP', catchupWindow: 3_600_000 });
  expect(await start(queue, { job: nightly })).toEqual([]);
  expect(await triggers.setPaused('job', true, 'For a while')).toMatchObject({ state: 'paused', outdated: true });

  expect(await start(queue, changed)).toEqual(said('updated'));
  expect(await handleOf(queue).describe()).toMatchObject({
    spec: { intervals: [{ every: 86_400_000 }], calendars: [] },
    policies: { overlap: 'BUFFER_ALL', catchupWindow: 300_000 },
    state: { paused: true, note: 'For a while' },
  });
  expect(await start(queue, changed)).toEqual([]);
  expect(await triggers.list()).toMatchObject([{ state: 'paused', outdated: false }]);
});

test('a change that was made in Temporal is put right', async () => {
  const queue = newQueue();
  await start(queue, { job: nightly });
  await handleOf(queue).update((seen) => ({ ...seen, spec: { intervals: [{ every: '7d' }] } }));
  expect(await start(queue, { job: nightly })).toEqual(said('updated'));
});

test('only what a worker of this task queue made is removed or changed', async () => {
  const queue = newQueue();
  await Promise.all([start(queue, { job: nightly, kept: nightly }), start(`${queue}:b`, { job: nightly })]);
  const action = { type: 'startWorkflow', workflowType: 'runPlan', taskQueue: queue };
  await client.schedule.create({ scheduleId: `trigger:${queue}:mine`, spec: {}, action });
  await expect.poll(() => idsIn(queue)).toHaveLength(4);

  expect(await start(queue, { kept: nightly })).toEqual(said('removed'));
  const left = ['b:job', 'kept', 'mine'].map((name) => `trigger:${queue}:${name}`);
  await expect.poll(() => idsIn(queue)).toEqual(left);
  await expect(start(queue, { mine: nightly })).rejects.toThrow(/"mine" cannot be made.*no worker made.*rename/);
  expect((await handleOf(queue, 'mine').describe()).spec.calendars).toEqual([]);

  expect(await start(queue, { job: nightly, kept: nightly })).toEqual(said('created'));
});

test('workers that start at once all start, and a pause among them holds', async () => {
  const queue = newQueue();
  await Promise.all([1, 2, 3].map(() => start(queue, { job: nightly })));
  const triggers = await triggersOf(queue, { job: nightly });
  await Promise.all([
    ...[1, 2, 3].map((days) => start(queue, { job: { every: `${days}d` } })),
    triggers.setPaused('job', true, 'Now'),
  ]);
  const { spec, state } = await handleOf(queue).describe();
  expect([spec.calendars, spec.intervals.length, state.paused]).toEqual([[], 1, true]);
});

test('where the Schedules API is not allowed, only a worker with a schedule fails', async () => {
  const denying = await serverThatDenies();
  expect(await start('q', {}, denying)).toEqual([]);
  await expect(start('q', { job: nightly }, denying)).rejects.toThrow(/"job" cannot be made.*Schedules API/);
});
