import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, onTestFinished, test } from 'vitest';
import { stopProcess } from '../../src/local/processes.js';
import { startServer } from '../../src/local/server.js';
import { expr, read, statusesOf, stepOf, write } from '../support/steps.js';
import { Deployment, heartbeatMs, until } from './deployment.js';

async function deploy(address = inject('temporalAddress')) {
  const deployment = await Deployment.open(address);
  onTestFinished(() => deployment.close());
  return deployment;
}

const hold = true;

test('after kill -9 a read and a batch are repeated, and a write is reconciled or asked about', async () => {
  const site = await deploy();
  const worker = await site.startWorker();
  const reconciling = (id, found) => write(id, { hold, found, value: 'called' }, { tool: 't.reconciling' });
  const run = await site.client.start({
    order: 'graph',
    steps: [
      write('before'),
      read('read', { hold }, { needs: 'before' }),
      write('write', { hold }),
      reconciling('done', { done: true, output: 'found' }),
      reconciling('undone', { done: false }),
      read(
        'batch',
        { name: `item${expr('item')}`, value: expr('item'), hold: expr('item == 2') },
        { for_each: [0, 1, 2], batch: 3 },
      ),
    ],
  });
  await site.sawCalls('read', 'write', 'done', 'undone', 'item0', 'item1', 'item2');

  await worker.kill();
  site.release('read', 'write', 'done', 'undone', 'item2');
  await site.startWorker();

  expect((await run.wait()).requests).toMatchObject([{ step_id: 'write', kind: 'escalation', reason: 'in_doubt' }]);
  await run.resolve('write', { output: 'told' });
  const report = await run.result();
  expect(report.status).toBe('completed');
  const outputs = ['write', 'done', 'undone', 'batch'].map((id) => stepOf(report, id).output);
  expect(outputs).toEqual(['told', 'found', 'called', [0, 1, 2]]);
  expect(site.counts('before', 'write', 'done')).toEqual([1, 1, 1]);
  expect(site.counts('read', 'undone', 'item0', 'item2')).toEqual([2, 2, 2, 2]);
  expect(['read', 'undone', 'batch[0]'].map((id) => stepOf(report, id).attempts)).toEqual([2, 2, 2]);
  expect(new Set(site.calls('undone').map(({ key }) => key)).size).toBe(1);
});

test('SIGTERM lets a write finish, and the next worker asks nothing', async () => {
  const site = await deploy();
  const worker = await site.startWorker();
  const run = await site.client.start({ steps: [write('slow', { hold, value: 7 }), write('next')] });
  await site.sawCalls('slow');

  const ended = worker.kill('SIGTERM');
  const successor = await site.startWorker();
  site.release('slow');

  expect((await ended).code).toBe(0);
  const report = await run.wait();
  expect([report.status, stepOf(report, 'slow').output, site.counts('slow')]).toEqual(['completed', 7, [1]]);
  expect(site.calls('next')).toMatchObject([{ pid: successor.pid }]);
});

test('either of two workers may be killed', async () => {
  const site = await deploy();
  const workers = [await site.startWorker(), await site.startWorker()];
  const steps = [write('a'), read('first', { hold }), write('b'), read('second', { hold }), write('c')];
  const run = await site.client.start({ steps });
  await site.sawCalls('first');
  const [busy, other] = workers[0].pid === site.calls('first')[0].pid ? workers : workers.toReversed();

  await busy.kill();
  site.release('first');
  await site.sawCalls('second');
  const third = await site.startWorker();
  await other.kill();
  site.release('second');

  expect((await run.wait()).status).toBe('completed');
  expect(site.calls('first').map(({ pid }) => pid)).toEqual([busy.pid, other.pid]);
  expect(site.calls('second').map(({ pid }) => pid)).toEqual([other.pid, third.pid]);
  expect(site.counts('a', 'b', 'c')).toEqual([1, 1, 1]);
});

test('a store that is down while a plan is checked is named, and the run goes on when it is mended', async () => {
  const site = await deploy();
  await site.startWorker();
  fs.rmSync(site.store, { recursive: true, force: true });
  fs.writeFileSync(site.store, '');
  await expect(site.client.execute({ steps: [read('late')] }, { id: site.taskQueue })).rejects.toMatchObject({
    code: 'storage',
    message: expect.stringContaining(site.store),
  });
  fs.rmSync(site.store);
  expect((await site.client.get(site.taskQueue).result()).status).toBe('completed');
});

test('a write waits for a store that cannot be written, and a worker with another store makes none', async () => {
  const site = await deploy();
  const worker = await site.startWorker();
  const steps = [write('waits', {}, { retry: 1 }), write('foreign', {}, { approval: true })];
  fs.mkdirSync(site.store, { recursive: true });
  // Unlike a folder's mode, a file in its place stops root too.
  fs.writeFileSync(path.join(site.store, 'markers'), '');
  const run = await site.client.start({ steps });

  await until(async () => (await run.step('waits')).error);
  expect((await run.step('waits')).error.message).toContain(site.store);
  expect(site.counts('waits')).toEqual([0]);
  fs.rmSync(path.join(site.store, 'markers'));
  expect(stepOf(await run.wait(), 'waits')).toMatchObject({ status: 'completed', attempts: 1, error: null });

  await worker.kill();
  await site.startWorker({ storage: { dir: 'elsewhere' } });
  await run.approve('foreign');
  expect(stepOf(await run.result(), 'foreign').error.message).toMatch(/must share one `storage`/);
  expect(site.counts('waits', 'foreign')).toEqual([1, 0]);
});

test('a write that ends while the server is away keeps its result', async () => {
  const options = { cli: inject('temporalCli'), directory: fs.mkdtempSync(path.join(os.tmpdir(), 'dplan-outage-')) };
  let server = await startServer(options);
  onTestFinished(async () => {
    await stopProcess(server.id, 'SIGKILL');
    fs.rmSync(options.directory, { recursive: true });
  });
  const site = await deploy(server.address);
  await site.startWorker();
  const run = await site.client.start({ steps: [write('slow', { hold, value: 7 }), write('next')] });
  await site.sawCalls('slow');

  await stopProcess(server.id, 'SIGKILL');
  // The outage must be long enough for Temporal to give the activity up.
  await sleep(heartbeatMs);
  site.release('slow');
  await until(() => site.calls('slow', 'ended').length > 0);
  server = await startServer({ ...options, ports: server });

  const report = await run.wait();
  expect(statusesOf(report)).toEqual({ slow: 'completed', next: 'completed' });
  expect([stepOf(report, 'slow').output, site.counts('slow', 'next')]).toEqual([7, [1, 1]]);
});
