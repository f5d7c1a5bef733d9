import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { Client, Connection } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { describe, expect, inject, it } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { resolveConfig } from '../../src/config/index.js';
import { answerMetadata } from '../../src/protocol/parts.js';
import { openStore } from '../../src/storage/index.js';
import { clientStorage, externalStorage } from '../../src/storage/payloads.js';
import { createWorker } from '../../src/worker.js';
import { installRuntime } from '../../src/worker/runtime.js';
import { createProbe, useProject } from '../support/project.js';
import { expr, read } from '../support/steps.js';
import { filesUnder } from './folder.js';
import { relay } from './relay.js';

/** More than Temporal takes in a payload, so it arrives by reference or not at all. */
const huge = 'x'.repeat(3_000_000);
const large = 'x'.repeat(400_000);

function freshConfig({ onTestFinished }) {
  const root = fs.mkdtempSync(path.join(tmpdir(), 'dplan-blobs-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  return resolveConfig({ temporal: { address: inject('temporalAddress'), task_queue: root } }, root);
}

it("carries large values through all of the SDK's paths", async (test) => {
  const config = freshConfig(test);
  const { address, taskQueue } = config.temporal;
  const dataConverter = { externalStorage: externalStorage(openStore(config)) };
  installRuntime();
  const [native, connection] = await Promise.all([
    NativeConnection.connect({ address }),
    Connection.connect({ address }),
  ]);
  test.onTestFinished(async () => void (await Promise.all([native.close(), connection.close()])));
  const worker = await Worker.create({
    connection: native,
    taskQueue,
    dataConverter,
    workflowsPath: path.join(import.meta.dirname, 'relay.ts'),
    activities: {
      echo: (value) => Promise.resolve(value),
      fail: (value) => Promise.reject(ApplicationFailure.nonRetryable('no', 'no', value)),
      query: (id) => Context.current().client.workflow.getHandle(id).query('value'),
    },
  });
  await worker.runUntil(async () => {
    const client = new Client({ connection, dataConverter });
    const handle = await client.workflow.start(relay, { taskQueue, workflowId: taskQueue, args: [`${huge}1`] });
    await handle.signal('value', `${huge}2`);
    expect((await handle.result()) === `${huge}1${huge}2`).toBe(true);
  });
});

it("removes a query's answer as it is read, and not an equal payload that a history needs", async (test) => {
  const config = freshConfig(test);
  const store = openStore(config);
  const context = { limiter: { permit: (_, work) => work() } };
  const kept = { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(JSON.stringify(large)) };
  const answer = { ...kept, metadata: { ...kept.metadata, [answerMetadata]: Uint8Array.of(1) } };
  const [worker, client] = [externalStorage(store), clientStorage(store, () => Promise.resolve(null))].map((each) =>
    each.getDriver('dplan'),
  );
  await client.store(context, [kept]);
  const before = filesUnder(config.storage.dir);

  for (const claim of await worker.store(context, [answer, answer]))
    expect(kept.data.equals((await client.retrieve(context, [claim]))[0].data)).toBe(true);
  expect(filesUnder(config.storage.dir)).toEqual(before);
});

describe('a run with large values', () => {
  const project = useProject();

  it('shows its report, plan and events while open and after failing', async () => {
    const steps = [read('a', { value: huge }), read('b', { value: expr('steps.a.output') }, { approval: true })];
    const run = await project.client.start({ steps });
    expect((await run.wait()).steps[0].output).toHaveLength(huge.length);
    await run.abort();
    expect((await run.result()).steps[0].output).toHaveLength(huge.length);
    expect((await run.plan()).steps[0].args.value).toHaveLength(huge.length);
    const events = [];
    for await (const event of run.events()) events.push(event);
    expect(events.length).toBeGreaterThan(2);
  });
});

describe.concurrent('a broken store', () => {
  async function openProject(test) {
    const config = freshConfig(test);
    const client = await PlanClient.connect({ config });
    const blobs = path.join(config.storage.dir, 'blobs');
    fs.mkdirSync(blobs, { recursive: true });
    let stop = () => Promise.resolve();
    async function restart() {
      await stop();
      const worker = await createWorker({ config, tools: createProbe().tools });
      const running = worker.run();
      stop = () => (worker.shutdown(), running);
    }
    test.onTestFinished(async () => void (await Promise.all([stop(), client.close()])));
    await restart();
    const lose = () => fs.renameSync(blobs, `${blobs}.away`);
    const jam = () => (lose(), fs.writeFileSync(blobs, ''));
    const mend = () => (fs.rmSync(blobs, { force: true }), fs.renameSync(`${blobs}.away`, blobs));
    return { client, blobs, restart, lose, jam, mend };
  }
  const gated = { steps: [read('a', { value: large }), read('b', {}, { approval: true, depends_on: ['a'] })] };
  const naming = (cause) => ({ name: 'UnreachableError', code: 'storage', message: expect.stringMatching(cause) });

  it('names a missing blob to a query and to a decision, and the run goes on when it is back', async (test) => {
    const { client, restart, lose, mend } = await openProject(test);
    const run = await client.start(gated);
    await run.wait();
    lose();
    await restart();
    await expect(run.status()).rejects.toMatchObject(naming(/is missing the blob blobs\/\w\w\/\w+\. Restore/));
    await expect(run.approve('b')).rejects.toMatchObject(naming(/is missing the blob/));
    mend();
    // Until Temporal tries the task again, its last failure is all that a client can go by.
    await test.expect.poll(async () => (await run.result()).status).toBe('completed');
  });

  it('names a store that takes neither a plan nor the answer to a query', async (test) => {
    const { client, jam, mend } = await openProject(test);
    const run = await client.start(gated);
    await run.wait();
    jam();
    expect((await run.summary()).status).toBe('awaiting_approval');
    await expect(client.start(gated)).rejects.toMatchObject(naming(/cannot be written \(ENOTDIR/));
    await expect(run.status()).rejects.toMatchObject(naming(/cannot be written \(ENOTDIR/));
    mend();
    expect((await run.status()).status).toBe('awaiting_approval');
  });

  it('names a store that keeps failing an activity, and the run goes on when it is mended', async (test) => {
    const { client, blobs, jam, mend } = await openProject(test);
    // Small enough to be sent inline, and too large once it is prepared.
    const steps = Array.from({ length: 1500 }, (_, n) => read(`s${n}`, {}, { approval: true }));
    jam();
    await expect(client.start({ steps }, { id: blobs })).rejects.toMatchObject(naming(/cannot be written.*is kept/));
    mend();
    const run = await client.start({ steps }, { id: blobs });
    expect((await run.wait()).status).toBe('awaiting_approval');
  });

  it('names the run and a damaged blob to every reading of an ended run', async (test) => {
    const { client, blobs } = await openProject(test);
    const run = await client.start({ steps: [read('a', { value: large })] });
    await run.result();
    for (const name of fs.readdirSync(blobs, { recursive: true })) {
      if (name.length > 2) fs.truncateSync(path.join(blobs, name), 100);
    }
    const named = naming(new RegExp(`^The run "${run.id}" cannot be read.*has a damaged copy of the blob`));
    for (const reader of [run, client.get(run.id)]) {
      await expect(reader.plan()).rejects.toMatchObject(named);
      await expect(reader.status()).rejects.toMatchObject(named);
      await expect(reader.step('a')).rejects.toMatchObject(named);
      await expect(reader.events()[Symbol.asyncIterator]().next()).rejects.toMatchObject(named);
    }
  });

  it('ends a run that has lost a blob when it is aborted, and says why it cannot be resumed', async (test) => {
    const { client, restart, lose, mend } = await openProject(test);
    const run = await client.start({ id: 'lost', ...gated });
    await run.wait();
    lose();
    await restart();
    const connection = await Connection.connect({ address: inject('temporalAddress') });
    test.onTestFinished(() => connection.close());
    const handle = new Client({ connection }).workflow.getHandle(run.id);
    await handle.signal('pause');
    const attempt = async () => (await handle.describe()).raw.pendingWorkflowTask?.attempt;
    await test.expect.poll(attempt).toBeGreaterThanOrEqual(3);
    const why = expect.stringMatching(/terminated it in Temporal.*is missing the blob/);
    expect(await run.abort({ by: 'ada', reason: 'Give up' })).toEqual({ accepted: true, reason: why });

    const error = { type: 'aborted', message: why };
    expect(await run.result()).toMatchObject({ status: 'aborted', plan_id: 'lost', error, steps: [] });
    expect((await run.summary()).error.message).toContain('Aborted by ada: Give up');
    await test.expect.poll(() => client.list()).toMatchObject([{ status: 'aborted', error }]);
    for (const reading of [() => run.plan(), () => run.step('a'), () => run.resume()])
      await expect(reading()).rejects.toMatchObject(naming(/cannot be read.*is missing the blob/));

    mend();
    await expect(run.step('a')).rejects.toMatchObject(naming(/cannot be read.*kept failing/));
    await expect(run.resume()).rejects.toThrow(/cannot be read.*kept failing/);
  });
});
