import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { expr, read, stepOf, write } from '../support/steps.js';
import { Deployment, startRenewingServer, unshared, until } from './deployment.js';

let server, site;

beforeAll(async () => {
  server = await startRenewingServer(inject('temporalCli'), 40);
  site = await Deployment.open(server.address, unshared);
  await site.startWorker();
});

afterAll(async () => {
  await site?.close();
  await server?.teardown();
});

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

test('continuing as new keeps requests, timers, decisions, followers, the listing and resume', async () => {
  const names = Array.from({ length: 24 }, (_, at) => `item${at}`);
  const napMs = 6000;
  const run = await site.client.start({
    id: 'long',
    steps: [
      write('gate', {}, { approval: true }),
      { id: 'nap', wait: `${napMs}ms` },
      write('each', { name: expr('item') }, { for_each: names, approval: true }),
      write('last', { broken: true }, { needs: ['gate', 'nap', 'each'] }),
    ],
  });
  const followed = collect(run.events());
  const waited = run.wait({ until: 'done' });
  const [gate, ...others] = await run.requests();

  // Three senders keep decisions in transit while one execution hands over to the next.
  const waiting = others.values();
  const send = async () => {
    for (const { id } of waiting) expect(await run.approve(id)).toEqual({ accepted: true, reason: null });
  };
  await Promise.all([send(), send(), send()]);

  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval', requests: [gate] });
  const query = `WorkflowId = "${run.id}" AND ExecutionStatus = "ContinuedAsNew"`;
  await until(async () => (await server.client.workflow.count(query)).count >= 2);
  await expect
    .poll(() => site.client.list())
    .toMatchObject([{ run_id: run.id, plan_id: 'long', status: 'awaiting_approval' }]);
  expect(await site.client.inbox()).toMatchObject([{ id: gate.id }]);

  await run.approve('gate');
  const report = await waited;
  expect(report).toMatchObject({ status: 'failed', stopped_at_step: 'last' });
  expect(report.decisions.map(({ accepted }) => accepted)).toEqual(Array(names.length + 1).fill(true));
  const nap = stepOf(report, 'nap');
  expect(Date.parse(nap.finished_at) - Date.parse(nap.started_at)).toBeGreaterThanOrEqual(napMs);
  const events = await followed;
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, at) => at + 1));
  expect(await collect(run.events())).toEqual(events);

  site.release('last');
  expect((await (await run.resume()).result()).status).toBe('completed');
  expect(site.counts('gate', ...names)).toEqual(Array(names.length + 1).fill(1));
});

test('a long call does not hold up the others when a renewal is due', async () => {
  const run = await site.client.start({
    order: 'graph',
    steps: [write('long', { hold: true }), read('quick', {}, { for_each: 'range(20)', concurrency: 1 })],
  });

  await until(async () => (await run.step('quick')).status === 'completed');

  const { events } = await server.client.workflow.getHandle(run.id).fetchHistory();
  expect(events.some((event) => event.workflowTaskStartedEventAttributes?.suggestContinueAsNew)).toBe(true);
  expect((await run.step('long')).status).toBe('in_progress');
  site.release('long');
  expect([(await run.result()).status, site.counts('long', 'quick')]).toEqual(['completed', [1, 20]]);
});

test('an update that needs a check is answered, though the run is due to continue as new', async () => {
  const run = await site.client.start({ steps: [{ id: 'count', task: 'Count', expect: ['n'] }] });
  await run.wait();
  const handle = server.client.workflow.getHandle(run.id);
  const decide = (output) =>
    handle.executeUpdate('decide', { args: [{ step_id: 'count', decision: 'complete', output }] });
  const first = (await handle.describe()).runId;
  while ((await handle.describe()).runId === first) expect((await decide({})).accepted).toBe(false);
  expect((await decide({ n: 1 })).accepted).toBe(true);
});
