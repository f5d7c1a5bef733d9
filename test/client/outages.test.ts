import { expect, test } from 'vitest';
import { limits } from '../../src/limits.js';
import { read } from '../support/steps.js';
import { openQueue } from './queue.js';
import { collect, echo, failing, gated } from './samples.js';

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

test('a decision sent in time counts though workers return after the deadline, and a late one does not', async (context) => {
  const { client, temporal, startWorker } = await openQueue(context);
  const stop = await startWorker();
  const plan = { steps: [read('a', {}, { approval: { timeout: '10s' } })] };
  const [timely, late] = await Promise.all([client.start(plan), client.start(plan)]);
  await Promise.all([timely.wait(), late.wait()]);
  await stop();
  const hasExpired = async ({ id }) =>
    (await temporal.workflow.getHandle(id).fetchHistory()).events.some((event) => event.timerFiredEventAttributes);

  await expect(timely.approve('a')).rejects.toMatchObject({ code: 'no_worker' });
  for (const run of [timely, late]) await expect.poll(() => hasExpired(run)).toBe(true);
  const answer = late.approve('a').catch(() => null);
  await startWorker();

  expect([(await timely.result()).status, (await late.result()).status]).toEqual(['completed', 'rejected']);
  await answer;
});

test('the inbox names a run that it cannot read, and lists the others', async (context) => {
  const { client, startWorker } = await openQueue(context);
  const stop = await startWorker();
  const small = await client.start(gated);
  const large = await client.start({ steps: [{ id: 'a', task: 'x'.repeat(limits.memoRequestBytes) }] });
  await expect.poll(() => client.inbox()).toMatchObject([{ run_id: small.id }, { run_id: large.id }]);
  await stop();
  const unread: string[] = [];
  expect(await client.inbox({ onUnread: (id) => unread.push(id) })).toMatchObject([{ run_id: small.id }]);
  expect(unread).toEqual([large.id]);
});
