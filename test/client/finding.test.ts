import { randomUUID } from 'node:crypto';
import { msToTs } from '@temporalio/common';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { type ListOptions, PlanClient } from '../../src/client.js';
import { readFilter } from '../../src/client/run-filter.js';
import { createWorker } from '../../src/worker.js';
import { openQueue } from './queue.js';

const soon = { timeout: 60_000 };
const idsOf = (client: PlanClient, options: ListOptions) =>
  expect.poll(async () => (await client.list(options)).map(({ run_id }) => run_id.split('/')[1]).join(' '), soon);
const failing = (id: string) => ({ id, steps: [], output: '${{ 1 / inputs.n }}', inputs: { n: 0 } });
const asking = { id: 'ask', steps: [{ id: 'a', task: 'Do it' }] };

test('runs are found by labels, plan, status and time, as their newest execution has them', async (context) => {
  const { client, name, startWorker } = await openQueue(context);
  await startWorker();
  const customer = "O'Neil \\ Zoë";
  const billing = { id: "bill's", steps: [], labels: { customer: 'nobody', team: 'money' } };
  await client.execute(billing, { id: `${name}/a`, labels: { customer } });
  await client.execute(failing('ship'), { id: `${name}/b`, labels: { customer } });
  await client.execute(failing('ship'), { id: `${name}/c`, labels: { customer: customer.toLowerCase() } });
  const { started_at } = await (await client.start(asking, { id: `${name}/d` })).wait();
  await idsOf(client, { status: 'failed' }).toBe('c b');
  await (await client.get(`${name}/b`).resume({ plan: { steps: [], output: 1 }, by: 'someone else' })).result();

  await idsOf(client, { status: 'completed' }).toBe('b a');
  await idsOf(client, { status: 'failed' }).toBe('c');
  await idsOf(client, { labels: { customer: customer.normalize('NFD') } }).toBe('b a');
  await idsOf(client, { labels: { customer, team: 'money' } }).toBe('a');
  await idsOf(client, { plan: "bill's" }).toBe('a');
  await idsOf(client, { since: new Date(started_at) }).toBe('d');
  await idsOf(client, { since: '1h', limit: 3 }).toBe('d c b');
  const [, , b, a] = await client.list();
  expect(a).toMatchObject({ labels: { customer, team: 'money' }, started_by: { name: expect.any(String) } });
  expect(b?.started_by).toEqual(a?.started_by);
});

test('an id is attached to only with the same labels, and bad labels start nothing', async (context) => {
  const { client, name: id, startWorker } = await openQueue(context);
  await startWorker();
  for (const labels of [{ 'a b': 'c' }, { n: 1 }, { long: 'x'.repeat(257) }])
    await expect(client.start(asking, { id, labels })).rejects.toMatchObject({ code: 'invalid_label' });

  expect((await client.start(asking, { id, labels: { k: 'v' } })).attached).toBe(false);
  expect((await client.start(asking, { id, labels: { k: 'v' } })).attached).toBe(true);
  await expect(client.start(asking, { id, labels: { k: 'w' } })).rejects.toMatchObject({ code: 'run_exists' });
});

test('pages give each run once and in order, while runs end, start and are resumed', async (context) => {
  const { client, name, startWorker, temporal } = await openQueue(context);
  await startWorker();
  const early = await client.start(asking, { id: `${name}/early` });
  await client.execute(failing('x'), { id: `${name}/resumed` });
  await client.execute(failing('x'), { id: `${name}/resumed-later` });
  // More than a first page of the server's, of each kind.
  for (let n = 0; n < 60; n++) {
    const handle = await temporal.workflow.start('runPlan', {
      workflowId: `${name}/${n}`,
      taskQueue: name,
      startDelay: '1d',
    });
    if (n % 2 === 0) await handle.terminate();
  }
  await (await client.get(`${name}/resumed`).resume({ inputs: { n: 1 } })).result();
  await early.abort();
  await early.result();
  await idsOf(client, { status: 'completed' }).toBe('resumed');
  await expect.poll(async () => (await client.list({ status: 'aborted' })).length, soon).toBe(31);
  const all = await client.list();
  expect(all.slice(-3).map(({ run_id }) => run_id.split('/')[1])).toEqual(['resumed-later', 'resumed', 'early']);

  let page = await client.listPage({ limit: 7 });
  await (await client.get(`${name}/resumed-later`).resume({ inputs: { n: 1 } })).result();
  await client.execute({ steps: [] }, { id: `${name}/new` });
  await idsOf(client, { status: 'completed' }).toBe('new resumed-later resumed');
  const paged = [...page.runs];
  while (page.next_cursor !== null) {
    page = await client.listPage({ limit: 7, cursor: page.next_cursor });
    expect(page.runs).toHaveLength(7);
    paged.push(...page.runs);
  }

  expect(paged).toEqual((await client.list()).slice(1));
  expect(paged).toHaveLength(63);
});

test('where PlanLabels has another type, labels are found in the memo', async (context) => {
  const { temporal, root } = await openQueue(context);
  const namespace = randomUUID();
  const { workflowService, operatorService } = temporal.connection;
  await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: msToTs('1d') });
  const searchAttributes = { PlanId: 2, PlanStatus: 2, PlanLabels: 2 };
  await vi.waitFor(() => operatorService.addSearchAttributes({ namespace, searchAttributes }), soon);
  await vi.waitFor(() => workflowService.listWorkflowExecutions({ namespace, query: 'PlanId IS NULL' }), soon);
  const config = { temporal: { address: inject('temporalAddress'), namespace }, storage: { dir: root } };
  const client = await PlanClient.connect({ config });
  onTestFinished(() => client.close());

  await (
    await createWorker({ config })
  ).runUntil(async () => {
    for (const n of ['1', '2']) await client.execute({ steps: [] }, { id: `/${n}`, labels: { n, all: 'yes' } });
  });

  await idsOf(client, { labels: { all: 'yes' } }).toBe('2 1');
  await idsOf(client, { labels: { n: '1' } }).toBe('1');
});

test('a filter that cannot be read is refused', () => {
  for (const since of ['', '2030', 'yesterday', '2030-02-30', '2030-01-01T25:00', '-1d'])
    expect(() => readFilter({ since })).toThrow(/neither an age nor a date/);
  expect(() => readFilter({ limit: 0 })).toThrow(/1 or more/);
  expect(() => readFilter({ cursor: 'e30' })).toThrow(/no cursor/);
  expect(readFilter({ since: '2030-01-31T09:00+02:00' }).since).toBe(Date.UTC(2030, 0, 31, 7));
  expect(readFilter({ since: '2030-01-31' }).since).toBe(new Date(2030, 0, 31).getTime());
});
