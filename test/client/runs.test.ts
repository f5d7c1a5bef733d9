import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { PlanError } from '../../src/plan/index.js';
import { useProject } from '../support/project.js';
import { read, stepOf, write } from '../support/steps.js';
import { collect, echo, failing, gated } from './samples.js';

const project = useProject();
const accepted = { accepted: true, reason: null };
const listed = async (id) => (await project.client.list()).filter((run) => run.run_id === id);
const inboxOf = async (id) => (await project.client.inbox()).filter((entry) => entry.run_id === id);

test('a gate shows in the inbox, and decisions get receipts', async () => {
  const { client } = project;
  const run = await client.start(gated);
  const following = collect(run.events());
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval' });
  expect(await run.wait({ until: 'done', timeoutMs: 50 })).toMatchObject({ status: 'awaiting_approval' });
  expect((await collect(run.events({ follow: false }))).at(-1)).toMatchObject({ type: 'request_opened' });
  await expect.poll(() => inboxOf(run.id)).toMatchObject([{ run_id: run.id, step_id: 'a', message: 'Go on?' }]);
  expect(await run.approve('b')).toMatchObject({ accepted: false });
  expect(await run.approve('a')).toEqual(accepted);

  const report = await run.result();
  expect(report.status).toBe('completed');
  expect(report.decisions.at(-1)).toMatchObject({ decision: 'approve', by: userInfo().username });
  const events = await following;
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.at(-1)?.type).toBe('run_ended');
});

test('a decision that ends the run is still accepted', async () => {
  const { client } = project;
  const [rejected, aborted] = await Promise.all([client.start(gated), client.start(gated)]);
  await rejected.wait();
  expect(await rejected.reject('a', { by: 'reviewer', reason: 'No.' })).toEqual(accepted);
  expect(await aborted.abort()).toEqual(accepted);
  expect((await rejected.result()).status).toBe('rejected');
  expect((await aborted.result()).status).toBe('aborted');
});

test('a signal or closing the client ends a wait', async () => {
  const client = await PlanClient.connect({ config: project.config });
  const run = await client.start(gated);
  await expect(run.wait({ until: 'done', signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  const waiting = expect(run.result()).rejects.toMatchObject({ code: 'client_closed' });
  await client.close();
  await waiting;
});

test('an id attaches for the same plan and inputs, and a refused plan leaves it free', async () => {
  const { client, taskQueue: name } = project;
  const id = `${name} it's \\ "ü"`;
  const refused = client.start({ steps: [{ id: 'a', tool: 'test.missing' }] }, { id });
  await expect(refused).rejects.toBeInstanceOf(PlanError);
  await expect(refused).rejects.toMatchObject({ diagnostics: [{ code: 'unknown_tool' }] });
  await expect(client.get(id).status()).rejects.toMatchObject({ code: 'unknown_run' });

  const plan = { ...echo, inputs: { x: 0, y: 0 } };
  const first = await client.start(plan, { id, inputs: { x: 1, y: 2 } });
  const report = await first.result();
  const again = await client.start(plan, { id, inputs: { y: 2, x: 1 } });
  expect([first.attached, again.attached]).toEqual([false, true]);
  expect(await again.result()).toEqual(report);
  await expect(client.start(plan, { id })).rejects.toMatchObject({ code: 'run_exists' });
  await expect.poll(() => listed(id)).toMatchObject([{ run_id: id, status: 'completed' }]);
});

test('a refused execution does not hide the run before it', async () => {
  const { client, taskQueue: name, temporal } = project;
  const report = await client.execute(failing, { id: name });
  await expect.poll(() => listed(name)).toMatchObject([{ status: 'failed' }]);
  await expect(
    temporal.workflow.execute('runPlan', { workflowId: name, taskQueue: name, args: [{ plan: 7 }] }),
  ).rejects.toThrow();
  expect(await client.get(name).status()).toEqual(report);
});

test('a terminated run reads as aborted', async () => {
  const { client, temporal } = project;
  const run = await client.start(gated);
  await run.wait();
  const result = run.result();
  await temporal.workflow.getHandle(run.id).terminate();
  expect(await result).toMatchObject({ status: 'aborted', requests: [], steps: [{ id: 'a' }] });
  expect((await result).error?.message).toContain('terminated');
  expect((await collect(run.events())).at(0)?.type).toBe('run_started');
  await expect.poll(() => listed(run.id)).toMatchObject([{ status: 'aborted' }]);
});

test('modify changes the call, unless the change breaks the schema', async () => {
  const run = await project.client.start({ steps: [write('edited', { value: 1 }, { approval: true })] });
  await run.wait();
  expect(await run.modify('edited', { args: { count: 'many' } })).toMatchObject({ accepted: false });
  expect(await run.modify('edited', { args: { value: 2 }, by: 'ops' })).toEqual(accepted);
  expect(stepOf(await run.result(), 'edited').output).toBe(2);
});

test('resolve takes exactly one answer, and null is an output', async () => {
  const run = await project.client.start({ steps: [{ id: 'a', task: 'Look' }] });
  await run.wait();
  expect(await run.resolve('a', { output: 1, fail: true })).toMatchObject({ accepted: false });
  expect(await run.resolve('a', { accept: false })).toMatchObject({ accepted: false });
  expect(await run.resolve('a', { output: null, by: 'ops' })).toEqual(accepted);
  expect(await run.result()).toMatchObject({ status: 'completed', decisions: [{ decision: 'complete', by: 'ops' }] });
});

test('pause holds the next step until unpause', async () => {
  const run = await project.client.start({
    steps: [read('held', { hold: true }), read('next', {}, { needs: 'held' })],
  });
  await project.sawCall('held');
  expect(await run.pause()).toEqual(accepted);
  project.release('held');
  await expect.poll(async () => (await run.step('held')).status).toBe('completed');
  expect([(await run.wait()).status, project.callsOf('next')]).toEqual(['paused', []]);
  expect(await run.unpause()).toEqual(accepted);
  expect((await run.result()).status).toBe('completed');
});
