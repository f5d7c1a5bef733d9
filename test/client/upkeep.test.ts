import { randomBytes, randomUUID } from 'node:crypto';
import { Client } from '@temporalio/client';
import { ExternalStorage } from '@temporalio/common';
import { msToTs } from '@temporalio/common/time';
import proto from '@temporalio/proto';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { callerOf, PlanClient } from '../../src/client.js';
import { HistoryCensus } from '../../src/client/upkeep/census.js';
import { limits } from '../../src/limits.js';
import { claiming } from '../../src/storage/claims.js';
import { openStore } from '../../src/storage/index.js';
import { pathOf, sha256 } from '../../src/storage/layout.js';
import { logsPrefix } from '../../src/storage/log-layout.js';
import { continueWith } from '../support/forge.js';
import { useProject } from '../support/project.js';
import { expr, read, write } from '../support/steps.js';

// The suite's server may take a minute to forget a run, and these tests do not wait for that.
limits.upkeep.forgettingMs = 0;

const noise = (length = 300_000) => randomBytes(length).toString('base64').slice(0, length);
const gate = read('gate', {}, { approval: true });
const failsOnce = () => read('flaky', { name: randomUUID(), fail: { times: 1 } }, { retry: { attempts: 1 } });
const patiently = { timeout: 60_000, interval: 100 };

function useUpkeep(options?) {
  const project = useProject(options);
  const store = () => openStore(project.config);
  const paths = async (...kinds) =>
    (await Promise.all(kinds.map((kind) => store().entries(`${kind}/`)))).flat().map(({ path }) => path);
  const stored = () => paths('blobs', 'claims', 'markers', 'logs', 'trash');
  async function settled(plan, startOptions?) {
    const run = await project.client.start(plan, startOptions);
    await run.wait();
    return run;
  }
  /** Temporal's list is a moment behind. */
  const listed = (id) =>
    expect
      .poll(async () => (await project.client.prune({ olderThan: '0s', dryRun: true })).runs, patiently)
      .toContain(id);
  /** A client whose calls of Temporal and of the store go through `before`. */
  async function watched(before) {
    const client = await PlanClient.connect({ config: project.config });
    onTestFinished(() => client.close());
    const { temporal } = callerOf(client).runs;
    const service = temporal.channel.connection.workflowService;
    for (const [target, methods] of [
      [temporal.store, ['put', 'create', 'move', 'remove']],
      [service, ['deleteWorkflowExecution']],
    ]) {
      for (const method of methods) {
        const call = target[method].bind(target);
        target[method] = async (...args) => (await before(method, ...args), call(...args));
      }
    }
    return client;
  }
  return { project, store, paths, stored, settled, listed, watched };
}

describe('delete', () => {
  const planner = {
    name: 't.planner',
    effect: 'read',
    input: { type: 'object' },
    run: () => ({ steps: [failsOnce()] }),
  };
  const { project, store, paths, stored, settled, watched } = useUpkeep({
    tools: [planner],
    config: { planner: { tool: 't.planner' } },
  });

  test('refuses an open or unknown run, and changes nothing', async () => {
    const run = await settled({ steps: [write('a', { value: noise() }), gate] });
    const before = await stored();
    await expect(run.delete()).rejects.toMatchObject({
      code: 'run_open',
      message: expect.stringMatching(/has not ended.*dplan abort/),
    });
    await expect(project.client.get('nobody').delete()).rejects.toMatchObject({ code: 'unknown_run' });
    expect([await stored(), await paths('resumes', 'removals')]).toEqual([before, []]);
  });

  test('takes all executions, planners, markers, logs and blobs of a run', async () => {
    const before = await stored();
    const steps = [
      write('big', { value: noise() }),
      write('small'),
      read('bad', { fail: {} }, { on_failure: 'replan' }),
    ];
    const run = await settled({ steps });
    expect(await run.field('status')).toBe('failed');
    await expect(run.resume({ from: 'nowhere' })).rejects.toThrow('nowhere');
    expect((await (await run.resume()).result()).status).toBe('completed');
    await store().put(`${logsPrefix(run.id)}a/1`, Buffer.from('a line'));
    const all = async () => {
      const found = [];
      for await (const { runId } of project.temporal.workflow.list({ query: `WorkflowId STARTS_WITH '${run.id}'` }))
        found.push(runId);
      return found.sort();
    };
    await expect.poll(all, patiently).toHaveLength(4);
    const executions = await all();

    const deleted = [];
    const client = await watched(
      (method, request) => void (request.workflowExecution && deleted.push(request.workflowExecution.runId)),
    );
    const { runs, bytes } = await client.get(run.id).delete();
    expect([runs, bytes > 300_000]).toEqual([[run.id], true]);
    expect([deleted.sort(), await stored()]).toEqual([executions, before]);
    await expect(run.delete()).rejects.toMatchObject({ code: 'unknown_run' });
  });

  test('takes the executions that a run continued from, and the state that it carried', async () => {
    const before = await stored();
    // A state that no worker can read is handed on as it is.
    const id = randomUUID();
    const first = await continueWith({ ...project, name: project.taskQueue }, id, { format: 1000, filler: noise() });
    await expect.poll(stored, patiently).not.toEqual(before);
    await expect
      .poll(async () => (await project.temporal.workflow.count(`WorkflowId = '${id}'`)).count, patiently)
      .toBeGreaterThan(2);
    await project.temporal.workflow.getHandle(id).terminate();
    const deleted = [];
    const client = await watched((_, request) => void deleted.push(request.workflowExecution?.runId));
    await client.get(id).delete();
    expect(deleted).toContain(first);
    expect(await stored()).toEqual(before);
  });

  test('leaves a terminated run while its write goes on', async () => {
    const run = await project.client.start({ steps: [write('slow', { hold: true })] });
    await project.sawCall('slow');
    await project.temporal.workflow.getHandle(run.id).terminate();
    await expect(run.delete()).rejects.toMatchObject({
      code: 'run_open',
      message: expect.stringMatching(/writes may still be going on/),
    });
    const dry = () => project.client.prune({ olderThan: '0s', dryRun: true });
    await expect.poll(dry, patiently).toMatchObject({ runs: [], kept: [expect.stringContaining(run.id)] });
    project.release('slow');
    await vi.waitFor(() => run.delete(), patiently);
  });

  test('leaves a run whose resume comes first, which can then be resumed again', async () => {
    const value = noise();
    const run = await settled({ steps: [write('a', { value }), failsOnce(), gate], output: expr('steps.a.output') });
    let resuming;
    const client = await watched(() => (resuming ??= run.resume()));
    await expect(client.get(run.id).delete()).rejects.toThrow('was resumed');
    await run.wait();
    await run.abort();
    await run.result();
    await (await run.resume()).wait();
    await run.approve('gate@2');
    expect((await run.result()).output === value).toBe(true);
  });

  test('has a resume refused that comes second', async () => {
    const run = await settled({ steps: [failsOnce()] });
    let refusal;
    const client = await watched((method) => method === 'remove' && (refusal ??= run.resume().catch(String)));
    expect((await client.get(run.id).delete()).runs).toEqual([run.id]);
    expect(await refusal).toContain('being deleted');
  });

  test('lets no run that Temporal has yet to forget be read or attached to', async () => {
    const plan = { steps: [read('a', { value: noise() })] };
    const run = await settled(plan, { id: randomUUID() });
    const client = await watched(() => null);
    callerOf(client).runs.temporal.channel.connection.workflowService.deleteWorkflowExecution = () =>
      Promise.resolve({});
    await client.get(run.id).delete();
    const message = expect.stringContaining('is being deleted');
    await expect(project.client.get(run.id).status()).rejects.toMatchObject({ code: 'unknown_run', message });
    await expect(project.client.start(plan, { id: run.id })).rejects.toMatchObject({ code: 'run_exists', message });
  });

  test('can be killed at any change, and run again', async () => {
    const before = await stored();
    const run = await settled({ steps: [write('a', { value: noise(5000) })] });
    const made = new Set();
    let kills = 0;
    // Each try gets one change further than the last.
    for (let isDone = false; !isDone; kills++) {
      let isDead = false;
      const client = await watched((method, what) => {
        const change = JSON.stringify([method, what]).replace(/(removals|trash)\/[^"]+/g, '$1');
        isDead ||= !made.has(change);
        if (!isDead) return;
        made.add(change);
        throw new Error('killed');
      });
      isDone = await client
        .get(run.id)
        .delete()
        .then(
          () => true,
          // The last try may have been killed when all was done.
          (error) => error.code === 'unknown_run' || (expect(error.message).toBe('killed'), false),
        );
    }
    expect(kills).toBeGreaterThan(6);
    expect(await stored()).toEqual(before);
  });
});

describe('prune', () => {
  const { project, store, paths, stored, settled, listed, watched } = useUpkeep();
  const neighbour = useProject({ config: () => ({ storage: project.config.storage }) });

  test.each(['soon', '30', '', '-1d', undefined])('refuses the age %j', async (olderThan) => {
    await expect(project.client.prune({ olderThan })).rejects.toMatchObject({ code: 'invalid_age' });
  });

  test("frees what only old runs need, and spares open runs and another queue's", async () => {
    const [shared, alsoShared] = [noise(), noise()];
    const plan = (value, ...more) => ({ steps: [write('a', { value }), ...more], output: expr('steps.a.output') });
    const open = await settled(plan(shared, gate));
    const other = await neighbour.client.execute(plan(alsoShared));
    const before = await stored();
    const old = await settled(plan(shared, write('b', { value: alsoShared }), write('c', { value: noise() })));
    await listed(old.id);
    const full = await stored();

    expect(await project.client.prune({ olderThan: '1h' })).toEqual({ runs: [], bytes: 0 });
    const dry = await project.client.prune({ olderThan: '0s', dryRun: true });
    expect([await stored(), await paths('resumes', 'removals')]).toEqual([full, []]);
    expect(await project.client.prune({ olderThan: '0s' })).toEqual(dry);
    expect([dry.runs, await stored()]).toEqual([[old.id], before]);
    expect(await project.client.prune({ olderThan: '0s' })).toEqual({ runs: [], bytes: 0 });

    await open.approve('gate');
    expect((await open.result()).output === shared).toBe(true);
    expect((await neighbour.client.get(other.run_id).result()).output === alsoShared).toBe(true);
    await open.delete();
  });

  test('deletes the closed executions of locks, and lists none', async () => {
    const start = () =>
      project.temporal.workflow.start('holdLock', { taskQueue: project.taskQueue, workflowId: randomUUID() });
    const [closed, open] = await Promise.all([start(), start()]);
    onTestFinished(() => open.terminate().catch(() => null));
    await closed.terminate();
    const deleted = [];
    const client = await watched((_, request) => void deleted.push(request.workflowExecution?.workflowId));
    await vi.waitFor(async () => {
      expect((await client.prune({ olderThan: '0s' })).runs).toEqual([]);
      expect(deleted).toContain(closed.workflowId);
    }, patiently);
    expect(deleted).not.toContain(open.workflowId);
  });

  test("frees the blobs of a run that Temporal has dropped, and not those of another server's", async () => {
    const { namespaceInfo } = await project.temporal.workflowService.describeNamespace({ namespace: 'default' });
    const save = (namespaceId, holder = randomUUID()) =>
      store().values.save(
        Buffer.from(`"${noise(5000)}"`),
        claiming(store(), { namespaceId, workflowId: randomUUID(), holder }),
      );
    await Promise.all([save(randomUUID()), save(null), save(namespaceInfo.id, 'sent-1')]);
    const before = await stored();
    await save(namespaceInfo.id);
    expect((await project.client.prune({ olderThan: '1h' })).bytes).toBe(0);
    expect((await project.client.prune({ olderThan: '0s' })).runs).toEqual([]);
    expect(await stored()).toEqual(before);
  });
});

describe('what release 0.1.0 stored', () => {
  const { project, store, paths, settled } = useUpkeep();
  const wire = proto.temporal.api.common.v1.Payload;

  async function putUnclaimed({ metadata, data }) {
    const bytes = wire.encode({ metadata, data }).finish();
    await store().put(`blobs/${sha256(bytes)}`, bytes);
    return sha256(bytes);
  }

  /** Starts a run as a client of that release does. */
  async function startOld(plan, namespace = 'default', workflowId = randomUUID()) {
    let path;
    const put = async (payload) => {
      const hash = await putUnclaimed(payload);
      path = pathOf(`blobs/${hash}`);
      return { claimData: { sha256: hash } };
    };
    const storeAll = ({ limiter }, all) => Promise.all(all.map((each) => limiter.permit(each, () => put(each))));
    const externalStorage = new ExternalStorage({ drivers: [{ name: 'dplan', type: 'dplan', store: storeAll }] });
    const { workflow } = new Client({
      connection: project.temporal.connection,
      namespace,
      dataConverter: { externalStorage },
    });
    await workflow.start('runPlan', { taskQueue: project.taskQueue, workflowId, args: [{ plan }] });
    await expect.poll(async () => (await workflow.count(`WorkflowId = '${workflowId}'`)).count, patiently).toBe(1);
    const run = project.client.get(workflowId);
    if (namespace === 'default') await run.wait();
    return { run, path };
  }

  const bigPlan = () => ({ steps: [read('a', { value: noise() })] });
  function whileSettling(work) {
    const settle = vi.spyOn(HistoryCensus.prototype, 'settle').mockImplementation(work);
    onTestFinished(() => settle.mockRestore());
    return settle;
  }

  test("goes with its run, and so do that run's answers", async () => {
    whileSettling(() => Promise.resolve());
    const { run } = await startOld(bigPlan());
    const report = await run.status();
    const answer = (fields) =>
      putUnclaimed({
        metadata: { encoding: Buffer.from('json/plain') },
        data: Buffer.from(JSON.stringify({ ...report, ...fields })),
      });
    await answer({ status: 'running' });
    const ofNamesake = await answer({ started_at: '2020-01-01T00:00:00.000Z', steps: [] });
    await run.delete();
    expect(await paths('blobs')).toEqual([pathOf(`blobs/${ofNamesake}`)]);
  });

  test('stays for a run of another namespace that stores it again during the sweep, as do logs that it may share', async () => {
    const namespace = `other-${randomUUID()}`;
    const service = project.temporal.workflowService;
    await service.registerNamespace({ namespace, workflowExecutionRetentionPeriod: msToTs('1d') });
    const plan = bigPlan();
    const { run, path } = await startOld(plan);
    const settle = whileSettling(async () => {
      await vi.waitFor(() => startOld(plan, namespace), patiently);
      // As if its write had come just before the move.
      await store().remove([path]);
    });
    await run.delete();
    expect(settle).toHaveBeenCalledOnce();
    expect(await paths('blobs')).toContain(path);

    const namesake = await settled({ steps: [] });
    await startOld({ steps: [] }, namespace, namesake.id);
    await store().put(`${logsPrefix(namesake.id)}1`, Buffer.from('a line'));
    expect((await namesake.delete()).kept).toEqual([expect.stringContaining(namespace)]);
    expect(await paths('logs')).toHaveLength(1);
  });

  test('stays, with the reason, while another server shares the store', async () => {
    const settle = whileSettling(() => Promise.resolve());
    const { run, path } = await startOld(bigPlan());
    await claiming(store(), { namespaceId: randomUUID(), workflowId: 'far', holder: 'x' })({ keys: [], borrowed: [] });
    expect((await run.delete()).kept).toEqual([expect.stringContaining('shares the store')]);
    expect(await paths('blobs')).toContain(path);
    await store().remove(await paths('claims'));
    await project.client.prune({ olderThan: '30d' });
    expect(await paths('blobs')).not.toContain(path);

    settle.mockClear();
    await (await settled(bigPlan())).delete();
    expect(settle).not.toHaveBeenCalled();
  });
});
