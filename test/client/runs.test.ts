import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { PlanError } from '../../src/plan/index.js';
import { collect, echo, failing, gated, openQueue } from './queue.js';

test('execute gives the report of any ending, and ended runs are read without a worker', async (context) => {
  const { client, startWorker } = await openQueue(context);
  const stop = await startWorker();
  const completed = await client.execute(echo);
  const failed = await client.execute(failing);
  expect(completed).toMatchObject({ status: 'completed', output: 1 });
  expect(completed.run_id).toMatch(/^echo-[a-z0-9]{6}$/);
  expect(failed).toMatchObject({ status: 'failed', stopped_at_step: 'a' });
  await stop();

  const run = client.get(failed.run_id);
  expect(await run.status()).toEqual(failed);
  expect(await run.plan()).toMatchObject({ id: 'failing' });
  expect(await run.step('a')).toEqual(failed.steps[0]);
  await expect(run.step('b')).rejects.toMatchObject({ code: 'unknown_step' });
  expect((await collect(run.events())).at(-1)).toMatchObject({ type: 'run_ended', status: 'failed' });
  expect(await run.approve('a')).toMatchObject({
    accepted: false,
    reason: expect.stringContaining('has ended') as string,
  });
  await expect
    .poll(() => client.list())
    .toMatchObject([
      { run_id: failed.run_id, status: 'failed' },
      { run_id: completed.run_id, plan_id: 'echo', status: 'completed' },
    ]);
  expect(await client.list({ status: 'completed' })).toHaveLength(1);
});

test('a gate shows in the inbox, and decisions get receipts', async (context) => {
  const { client, startWorker } = await openQueue(context);
  await startWorker();
  const run = await client.start(gated);
  const following = collect(run.events());
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval' });
  expect(await run.wait({ until: 'done', timeoutMs: 50 })).toMatchObject({ status: 'awaiting_approval' });
  expect((await collect(run.events({ follow: false }))).at(-1)).toMatchObject({ type: 'request_opened' });
  await expect.poll(() => client.inbox()).toMatchObject([{ run_id: run.id, step_id: 'a', message: 'Go on?' }]);
  expect(await run.approve('b')).toMatchObject({ accepted: false });
  expect(await run.approve('a')).toEqual({ accepted: true, reason: null });

  const report = await run.result();
  expect(report.status).toBe('completed');
  expect(report.decisions.at(-1)).toMatchObject({ decision: 'approve', by: userInfo().username });
  const events = await following;
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.at(-1)?.type).toBe('run_ended');
});

test('a decision that ends the run is still accepted', async (context) => {
  const { client, startWorker } = await openQueue(context);
  await startWorker();
  const [rejected, aborted] = await Promise.all([client.start(gated), client.start(gated)]);
  await rejected.wait();
  expect(await rejected.reject('a', { by: 'reviewer', reason: 'No.' })).toEqual({ accepted: true, reason: null });
  expect(await aborted.abort()).toEqual({ accepted: true, reason: null });
  expect((await rejected.result()).status).toBe('rejected');
  expect((await aborted.result()).status).toBe('aborted');
});

test('a signal or closing the client ends a wait', async (context) => {
  const { client, startWorker } = await openQueue(context);
  await startWorker();
  const run = await client.start(gated);
  await expect(run.wait({ until: 'done', signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  const waiting = expect(run.result()).rejects.toMatchObject({ code: 'client_closed' });
  await client.close();
  await waiting;
});

test('an id attaches for the same plan and inputs, and a refused plan leaves it free', async (context) => {
  const { client, name, startWorker } = await openQueue(context);
  await startWorker();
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
  await expect.poll(() => client.list()).toMatchObject([{ run_id: id, status: 'completed' }]);
});

test('a refused execution does not hide the run before it', async (context) => {
  const { client, name, temporal, startWorker } = await openQueue(context);
  await startWorker();
  const report = await client.execute(failing, { id: name });
  await expect.poll(() => client.list({ status: 'failed' })).toHaveLength(1);
  await expect(
    temporal.workflow.execute('runPlan', { workflowId: name, taskQueue: name, args: [{ plan: 7 }] }),
  ).rejects.toThrow();
  expect(await client.get(name).status()).toEqual(report);
});

test('a terminated run reads as aborted', async (context) => {
  const { client, temporal, startWorker } = await openQueue(context);
  await startWorker();
  const run = await client.start(gated);
  await run.wait();
  const result = run.result();
  await temporal.workflow.getHandle(run.id).terminate();
  expect(await result).toMatchObject({ status: 'aborted', requests: [], steps: [{ id: 'a' }] });
  expect((await result).error?.message).toContain('terminated');
  expect((await collect(run.events())).at(0)?.type).toBe('run_started');
  await expect.poll(() => client.list()).toMatchObject([{ status: 'aborted' }]);
});

test('a decision sent while no worker is up is kept', async (context) => {
  const { client, startWorker } = await openQueue(context);
  const stop = await startWorker();
  const run = await client.start(gated);
  await run.wait();
  await stop();
  const approval = run.approve('a');
  await expect(approval).rejects.toMatchObject({ code: 'no_worker' });
  await expect(approval).rejects.toThrow('is kept');
  const result = run.result();
  await startWorker();
  expect((await result).status).toBe('completed');
});
