import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { expect, onTestFinished, test, vi } from 'vitest';
import { attemptCall } from '../../../src/activities/call.js';
import { withLogsStored } from '../../../src/activities/logs.js';
import { blobKey } from '../../../src/storage/blobs.js';
import { listClaims } from '../../../src/storage/claims.js';
import { StorageError } from '../../../src/storage/error.js';
import { openStore } from '../../../src/storage/index.js';
import { pathOf } from '../../../src/storage/layout.js';
import { sweep } from '../../../src/storage/sweep.js';
import { useModels } from '../../support/models.js';
import { asker } from './asking.js';

const models = useModels();
const calling = { calls: [['shop__find', { id: 'a' }, 'same']] };

function project() {
  const root = mkdtempSync(path.join(tmpdir(), 'dplan-segments-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  return root;
}

/** Takes turns as the activity does, with a folder for its store. */
async function worker(root) {
  const { catalog } = await asker({ models: { default: models.entry() } }, { root });
  const store = openStore(catalog.config);
  function turn(last = undefined, workflowId = 'run') {
    const { stored: after = null, calls } = last?.outcome.output ?? {};
    const news = calls ? { results: [{ id: calls[0].id, content: 'Found' }] } : { prompt: 'Help' };
    const args = { ...news, agent: { after, tools: ['shop.find'], plans: [] } };
    const call = { stepId: 'g', tool: 'llm', args, idempotencyKey: 'k', attempt: 1, timeoutMs: 60_000 };
    const info = { workflowExecution: { workflowId, runId: 'execution' } };
    return new MockActivityEnvironment(info, { logger: new DefaultLogger('ERROR') }).run(() =>
      withLogsStored(attemptCall({ catalog, store, namespaceId: 'space' }, { call, effect: 'read', maxAttempts: 3 })),
    );
  }
  return { store, turn };
}

test('the bytes for each turn stay level', async () => {
  models.script({ calls: [['shop__find', '']] });
  const { turn, segments } = await asker({ models: { default: models.entry('openai', { stream: false }) } });
  const bytesForEach = [];
  for (let [at, last] = [1, null]; at <= 200; at++) {
    last = await turn(last);
    if (at === 20 || at === 200) bytesForEach.push([...segments.values()].join('').length / segments.size);
  }
  expect(segments.size).toBe(200);
  expect(bytesForEach[1]).toBeLessThan(1.3 * bytesForEach[0]);
});

test('a warm worker reads no segment, and another reads each once', async () => {
  models.script(calling);
  const root = project();
  const [warm, cold] = [await worker(root), await worker(root)];
  const spies = [warm, cold].map(({ store }) => vi.spyOn(store, 'get'));
  await cold.turn(await cold.turn(await warm.turn(await warm.turn())));
  expect(spies.map(({ mock }) => mock.calls.filter(([key]) => key.startsWith('blobs/')).length)).toEqual([0, 2]);
  expect(models.requests[3].text).toBe('Help\n\nFound\n\nFound\n\nFound');
});

test('a segment stays until the last run that has it is removed', async () => {
  models.script(calling);
  const { store, turn } = await worker(project());
  const [{ outcome }] = [await turn(undefined, 'one'), await turn(undefined, 'two')];
  const key = blobKey(outcome.output.stored);
  const released = new Set();
  const left = [];
  for (const run of ['one', 'two']) {
    const claims = await listClaims(store, run);
    expect(claims).toMatchObject([{ namespaceId: 'space', holder: 'execution' }]);
    released.add(claims[0].path);
    await sweep(store, { blobs: new Set([pathOf(key)]), released, dryRun: false });
    left.push((await store.get(key)) !== null);
  }
  expect(left).toEqual([true, false]);
});

test('a lost segment costs no attempt and no reply, and the turn is taken once it is back', async () => {
  models.script(calling, 'Done');
  const root = project();
  const first = await (await worker(root)).turn();
  const { store, turn } = await worker(root);
  const key = blobKey(first.outcome.output.stored);
  const { data } = await store.get(key);
  await store.delete(key);
  expect(await turn(first)).toEqual({
    outcome: { kind: 'not_begun', trouble: expect.stringContaining('is missing the blob') },
    calls: 0,
  });
  await store.put(key, data);
  expect([(await turn(first)).outcome.output.answer, models.requests.length]).toEqual(['Done', 2]);
});

test('a reply that the store did not take is counted once, and not asked for again', async () => {
  models.script(calling);
  const { store, turn } = await worker(project());
  const put = store.put.bind(store);
  const full = new StorageError('here', 'cannot be written', 'Free some space.');
  const failing = vi
    .spyOn(store, 'put')
    .mockImplementation((key, ...rest) => (key.startsWith('blobs/') ? Promise.reject(full) : put(key, ...rest)));
  expect(await turn()).toMatchObject({
    outcome: { kind: 'not_begun', trouble: full.message },
    calls: 0,
    usage: { tokens: 120 },
  });
  failing.mockRestore();
  const { outcome, usage } = await turn();
  expect([outcome.output.calls.length, usage, models.requests.length]).toEqual([1, undefined, 1]);
  expect(await store.get(blobKey(outcome.output.stored))).not.toBeNull();
});
