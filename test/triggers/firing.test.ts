// Schedules at work, through the API of a real server beside a real worker.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tokens, useServing } from '../support/serving.js';

const read = (args) => ({ inputs: { name: 'string', time: 'string' }, steps: [{ id: 'a', tool: 't.read', args }] });
const named = { name: '${{ inputs.name }}', value: '${{ inputs.time }}' };
const inputs = { name: '${{ trigger.name }}', time: '${{ trigger.time }}' };
/** Its last time lies well in the past, and its next well ahead. */
const rarely = { cron: `0 2 1-4 ${((new Date().getUTCMonth() + 6) % 12) + 1} *` };
const daily = { cron: `0 ${(new Date().getUTCHours() + 12) % 24} * * *` };
const trigger = (plan, schedule = rarely) => ({ plan, inputs, schedule });
const writePlan = (root, name, plan) => writeFileSync(path.join(root, 'plans', `${name}.json`), JSON.stringify(plan));

const project = useServing({
  config(root) {
    mkdirSync(path.join(root, 'plans'));
    writePlan(root, 'quick', read(named));
    writePlan(root, 'held', read({ ...named, hold: true }));
    writePlan(root, 'large', { ...read(named), output: '${{ inputs.time * 20000 }}' });
    writePlan(root, 'broken', { ...read(named), steps: [{ id: 'a', tool: 'gone' }] });
    return {
      plans: 'plans',
      log: { level: 'error' },
      notify: [{ on: 'failed', tool: 't.read', args: { name: 'alert', value: '${{ event.run_id }}' } }],
      triggers: {
        often: trigger('quick', { every: '1s', timezone: 'Asia/Kolkata' }),
        now: trigger('quick'),
        'now-too': trigger('quick', { ...rarely, overlap: 'allow' }),
        skips: trigger('held'),
        queues: trigger('held', { ...rarely, overlap: 'queue' }),
        large: trigger('large'),
        broken: trigger('broken'),
        absent: trigger('absent'),
        fills: trigger('held', daily),
        'fills-at-once': trigger('held', { ...daily, overlap: 'allow' }),
        berlin: trigger('quick', { cron: '30 2 * * *', timezone: 'Europe/Berlin' }),
        hook: { plan: 'quick', webhook: { scheme: 'token', secret_env: 'TEST_TOKEN_viewer' } },
      },
    };
  },
});

const post = (route, body?) => project.api(tokens.operator, 'POST', `/api/triggers/${route}`, body);
const get = (route) => project.api(tokens.viewer, 'GET', `/api/triggers${route}`);
const listed = async (name) => (await get('')).body.find((each) => each.name === name);
const ended = (id) => project.client.get(id).wait();
const timesOf = (name) => project.callsOf(name).map(({ args }) => args.value);
const scheduleOf = (name) => project.temporal.schedule.getHandle(`trigger:${project.taskQueue}:${name}`);
const soon = { timeout: 60_000 };

test('a schedule fires with the time that was due, on its own clocks, until it is paused', async () => {
  await project.sawCall('often', 2);
  expect((await post('often/pause')).body).toMatchObject({ state: 'paused', next_times: [] });
  const [time] = timesOf('often');
  expect(time).toMatch(/^[\d-]+T[\d:]+\+05:30$/);
  const id = `trigger:${project.taskQueue}:often-${new Date(time).toISOString().replace('.000', '')}`;
  expect(await ended(id)).toMatchObject({
    status: 'completed',
    trigger: { name: 'often', kind: 'schedule' },
    started_by: { name: 'trigger:often', verified: true },
  });
  const { state } = await scheduleOf('often').describe();
  expect(state).toMatchObject({ paused: true, note: 'Paused by operator' });
});

test('a paused schedule can be fired, and each firing is a run of its own', async () => {
  await post('now/pause');
  const { body } = await post('now/fire');
  expect(body).toMatchObject({ accepted: true, outcome: 'started' });
  await ended(body.run_id);
  const others = await Promise.all([post('now-too/fire'), post('now-too/fire')]);
  const ids = others.map((reply) => reply.body.run_id).sort();
  await Promise.all(ids.map(ended));
  expect(new Set(timesOf('now-too')).size).toBe(2);
  await expect.poll(async () => (await listed('now-too')).last_run, soon).toMatchObject({ run_id: ids[1] });
  expect((await post('now/unpause')).body).toMatchObject({
    state: 'active',
    next_times: Array(3).fill(expect.stringMatching(/T02:00:00Z$/)),
    last_run: { run_id: body.run_id, status: 'completed' },
  });
});

test('a firing beside an open run is skipped, or queued', async () => {
  const [skips, queues] = await Promise.all(['skips', 'queues'].map((name) => post(`${name}/fire`)));
  expect(await Promise.all(['skips', 'queues'].map((name) => post(`${name}/fire`)))).toMatchObject([
    { status: 409, body: { outcome: 'skipped', run_id: null, open_runs: [skips.body.run_id] } },
    { status: 200, body: { outcome: 'queued', run_id: null, open_runs: [queues.body.run_id] } },
  ]);
  expect([await listed('skips'), await listed('queues')]).toMatchObject([{ skipped: 1 }, { queued: true }]);
  project.release('queues');
  await project.sawCall('queues', 2);
});

test.each([
  ['broken', /gone/],
  ['absent', /No plan is named "absent"/],
])('a firing whose plan is %s is a failed run, which is told, listed and can be resumed', async (name, cause) => {
  const { run_id } = (await post(`${name}/fire`)).body;
  const error = { type: 'invalid_plan', message: expect.stringMatching(cause) };
  expect(await ended(run_id)).toMatchObject({ status: 'failed', error });
  await expect.poll(() => timesOf('alert'), soon).toContain(run_id);
  const failed = expect.objectContaining({ run_id, plan_id: name, trigger: { name, kind: 'schedule' } });
  await expect.poll(() => project.client.list({ status: 'failed' }), soon).toContainEqual(failed);

  const resume = () => project.api(tokens.operator, 'POST', `/api/runs/${encodeURIComponent(run_id)}/resume`);
  expect((await resume()).status).toBe(409);
  writePlan(project.root, name, read(named));
  expect((await resume()).body).toMatchObject({ accepted: true });
  expect(await ended(run_id)).toMatchObject({ status: 'completed', trigger: { name } });
  expect(timesOf(name)).toEqual([run_id.slice(-20)]);
});

test('a run needs nothing of the large report of the one before, which may have been deleted', async () => {
  const fire = async () => ended((await post('large/fire')).body.run_id);
  const first = await fire();
  // The second is handed the first one's report, and must not keep it in the store.
  const second = await fire();
  await expect
    .poll(async () => (await listed('large')).last_run, soon)
    .toMatchObject({ run_id: second.run_id, status: 'completed' });
  await expect.poll(async () => (await scheduleOf('large').describe()).info.runningActions, soon).toEqual([]);
  for (const { run_id, output } of [first, second])
    expect((await project.client.get(run_id).delete()).bytes).toBeGreaterThan(output.length);
  expect(await fire()).toMatchObject({ status: 'completed' });
});

const inMay = (...days) => days.map((day) => expect.stringContaining(`2025-05-0${day}T`));
const timesIn = ({ runs, left_alone }) => [runs, left_alone].map((list) => list.map(({ time }) => time));

test('a backfill runs one time after another, and each time once', async () => {
  const range = { from: '2025-05-02', to: '2025-05-03' };
  const replies = await Promise.all([post('fills/backfill', range), post('fills/backfill', range)]);
  const [taken, refused] = replies.sort((a, b) => a.status - b.status);
  expect(timesIn(taken.body)).toEqual([inMay(2, 3), []]);
  expect(refused).toMatchObject({ status: 409, body: { error: { code: 'schedule_busy' } } });
  await project.sawCall('fills');
  await expect(project.client.get(taken.body.runs[1].run_id).status()).rejects.toMatchObject({ code: 'unknown_run' });
  project.release('fills');
  await project.sawCall('fills', 2);

  const wider = await post('fills/backfill', { from: '2025-05-01', to: '2025-05-04' });
  expect(timesIn(wider.body)).toEqual([inMay(1, 4), inMay(2, 3)]);
  await project.sawCall('fills', 4);
  expect(timesOf('fills')).toEqual(inMay(2, 3, 1, 4));
});

test('where overlaps are allowed, the runs of a backfill start at once', async () => {
  await post('fills-at-once/backfill', { from: '2025-05-02', to: '2025-05-02' });
  const { body } = await post('fills-at-once/backfill', { from: '2025-05-01', to: '2025-05-03' });
  expect(timesIn(body)).toEqual([inMay(1, 3), inMay(2)]);
  await project.sawCall('fills-at-once', 3);
  expect(timesOf('fills-at-once').sort()).toEqual(inMay(1, 2, 3));
});

test.each([
  ['2030-03-31', '2030-03-31T01:00:00Z'],
  ['2030-07-01 02:29', '2030-07-01T00:30:00Z'],
  ['2030-07-01T02:29Z', '2030-07-02T00:30:00Z'],
  ['2030-07-01T02:30:00+02:00', '2030-07-02T00:30:00Z'],
  ['2030-10-27T02:15', '2030-10-27T00:30:00Z'],
])('the next time after %s', async (from, time) => {
  expect((await get(`/berlin/times?count=1&from=${encodeURIComponent(from)}`)).body).toEqual([time]);
});

test.each([
  ['brelin/fire', undefined, 404, /Did you mean "berlin"/],
  ['hook/pause', undefined, 400, /is a webhook/],
  ['berlin/backfill', { from: '2025-02-30', to: '2025-03-01' }, 400, /"2025-02-30" is not a time/],
  ['berlin/backfill', { from: '01/02/2025', to: '2025-03-01' }, 400, /Write it like 2030-01-31/],
  ['berlin/backfill', { from: '2025-03-02', to: '2025-03-01' }, 400, /earlier time first/],
  ['berlin/backfill', { from: '2099-03-01', to: '2099-03-02' }, 400, /yet to come/],
  ['often/backfill', { from: '2025-03-01T00:00Z', to: '2025-03-02' }, 400, /at most 500.*2025-03-01T00:08:19Z/],
])('%s with %j is refused', async (route, body, status, message) => {
  expect(await post(route, body)).toMatchObject({
    status,
    body: { error: { message: expect.stringMatching(message) } },
  });
});

test('a webhook is listed too', async () => {
  const webhook = { scheme: 'token', path: '/hooks/hook' };
  expect(await listed('hook')).toMatchObject({ kind: 'webhook', plan: 'quick', webhook, last_run: null });
});

test("a start that claims a schedule's firing under another id is refused", async () => {
  const time = '2025-01-01T00:00:00Z';
  const args = [{ trigger: { name: 'now', kind: 'schedule', time } }];
  const options = { taskQueue: project.taskQueue, workflowId: `trigger:${project.taskQueue}:now-too-${time}`, args };
  await expect(project.temporal.workflow.execute('runPlan', options)).rejects.toMatchObject({
    cause: { message: expect.stringContaining('Only its schedule') },
  });
});
