import { MockActivityEnvironment } from '@temporalio/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { attemptBatch, attemptCall } from '../../src/activities/call.js';
import { limits } from '../../src/limits.js';
import { hasEnded, until, withToolProcess } from './setup.js';

// Only the waits of half a minute and more are shortened. They are read as their module loads.
await vi.hoisted(async () => {
  vi.resetModules();
  const { toolProcess } = (await import('../../src/limits.js')).limits;
  Object.assign(toolProcess, { strayMs: 2000, writePatienceMs: 4000 });
});

const hold = true;
const returned = (output) => ({ kind: 'returned', output });
const failed = (type, text, more = {}) => ({
  kind: 'cut_off',
  error: { type, message: expect.stringContaining(text) },
  ...more,
});

describe('a tool that blocks', () => {
  test("uses up nobody's timeout but its own", async () => {
    const { call, begun, release, starts } = await withToolProcess();
    const timeout = { timeoutMs: 1500 };
    const inFlight = ['read', 'write'].map((name) => call(`t.${name}`, { name, hold }, timeout));
    const blocker = call('bad.read', { name: 'blocker', deed: 'block' });
    await begun('blocker');
    const late = call('t.read', { name: 'late' }, timeout);
    // A built-in tool's time is not stopped, so this ends when the others' timeouts would have run out twice.
    expect((await call('shell.execute_command', { command: 'sleep 3' })).kind).toBe('returned');
    release('read', 'write', 'unblock');

    expect(await Promise.all([...inFlight, late, blocker])).toEqual(['read', 'write', 'late', 'blocker'].map(returned));
    expect(['read', 'write', 'late'].map((name) => starts(name).length)).toEqual([1, 1, 1]);
  });

  test.each(['block', 'spin'])('past its timeout fails by name, and the others go on elsewhere: %s', async (deed) => {
    const { call, begun, release, starts } = await withToolProcess();
    const read = call('t.read', { name: 'read', hold });
    const blocker = call('bad.read', { name: 'blocker', deed }, { timeoutMs: 1000 });
    await begun('blocker');
    const unbegun = call('t.write', { name: 'write' });
    release('read');

    expect(await blocker).toMatchObject(failed('timeout', '"bad.read"'));
    expect([await read, await unbegun]).toEqual([returned('read'), returned('write')]);
    expect([starts('read').map(({ attempt }) => attempt), starts('write').length]).toEqual([[1, 1], 1]);
    expect(hasEnded(starts('blocker')[0].pid)).toBe(true);
  });

  test("is not ended while another's write is in its process", async () => {
    const { call, begun, release, starts } = await withToolProcess();
    const write = call('t.write', { name: 'write', hold }, { timeoutMs: 10_000 });
    const read = call('t.read', { name: 'read', hold });
    const blocker = call('bad.read', { name: 'blocker', deed: 'block' }, { timeoutMs: 1000 });
    await begun('blocker');
    release('read', 'write');

    expect([(await blocker).error.type, await read]).toEqual(['timeout', returned('read')]);
    const [{ pid }] = starts('write');
    expect(hasEnded(pid)).toBe(false);
    release('unblock');
    expect(await write).toEqual(returned('write'));
    await until(() => hasEnded(pid));
  });

  test('for ever does not make a write hang', async () => {
    const { call, starts } = await withToolProcess();
    const write = call('t.write', { name: 'write', hold }, { timeoutMs: 1500 });
    void call('bad.read', { name: 'blocker', deed: 'spin' }, { timeoutMs: 500 });
    expect(await write).toMatchObject(failed('timeout', '"t.write"'));
    await until(() => hasEnded(starts('write')[0].pid));
  });

  test('after it has returned loses its process in the end', async () => {
    const { call, release, starts } = await withToolProcess();
    const read = call('t.read', { name: 'read', hold });
    await call('bad.read', { name: 'stray', deed: 'blockLater' });
    await until(() => hasEnded(starts('stray')[0].pid));
    release('read');
    expect(await read).toEqual(returned('read'));
  });

  test("sends a read back to the engine, unspent, before Temporal's limit", async () => {
    const { call, callOf, catalog, begun, release, starts } = await withToolProcess();
    const blocker = call('bad.read', { name: 'blocker', deed: 'block' });
    await begun('blocker');
    const inActivity = (activity, input) =>
      new MockActivityEnvironment({ startToCloseTimeoutMs: limits.toolProcess.handBackMs + 1500 }).run(
        activity,
        { catalog },
        input,
      );
    const read = callOf('t.read', { name: 'read' }, { timeoutMs: 1000 });
    const [single, batch] = await Promise.all([
      inActivity(attemptCall, { call: read, effect: 'read', maxAttempts: 1 }),
      inActivity(attemptBatch, { calls: [read, read], lanes: 1 }),
    ]);
    expect([single, ...batch]).toMatchObject(Array(3).fill({ outcome: { kind: 'not_begun' }, calls: 0 }));

    release('unblock');
    await blocker;
    await call('t.read', { name: 'after' });
    expect(starts('read')).toEqual([]);
  });
});

describe('a tool that ends its process', () => {
  test.each([
    ['exit', 'exit code 3'],
    ['kill', 'SIGKILL'],
    ['swell', 'memory'],
  ])('by %s fails by name, reads are made again, and writes are cut off', async (deed, how) => {
    vi.stubEnv('NODE_OPTIONS', '--max-old-space-size=96');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { call, begun, release, starts } = await withToolProcess();
    const names = ['a', 'b', 'c', 'd'];
    // One of the innocent calls is of the same tool as the guilty one.
    const reads = names.map((name) => call(name === 'a' ? 'bad.read' : 't.read', { name, hold }));
    const write = call('t.write', { name: 'write', hold, child: true });
    await begun(...names, 'write');

    const { error } = await call('bad.read', { name: 'bad', deed });
    expect(error).toEqual({ type: 'tool_error', message: expect.stringMatching(`${how}.*"bad.read"`) });
    expect(await write).toMatchObject(failed('connection_error', '"t.write"', { mayBeAlive: false }));
    release(...names);
    expect(await Promise.all(reads)).toEqual(names.map(returned));
    expect(starts('write')).toHaveLength(1);
    await until(() => hasEnded(starts('write')[0].child));
  });

  test('is tried again where it can harm nobody', async () => {
    const { call, begun, release } = await withToolProcess();
    await call('bad.read', { name: 'bad', deed: 'exit' });
    const write = call('t.write', { name: 'write', hold });
    await begun('write');
    expect(await call('bad.read', { name: 'bad', deed: 'exit' }, { attempt: 2 })).toMatchObject({ kind: 'cut_off' });
    release('write');
    expect(await write).toEqual(returned('write'));
  });

  test('again and again does not starve a read', async () => {
    const { call, release, starts } = await withToolProcess();
    const read = call('t.read', { name: 'read', hold });
    for (const name of ['1', '2', '3', '4']) await call('bad.read', { name, deed: 'exit' });
    release('read');
    expect(await read).toEqual(returned('read'));
    expect(starts('read').length).toBeLessThanOrEqual(limits.toolProcess.setbacks + 1);
  });

  test.each(['exit', 'kill'])('by %s in a write is not repeated, and the next write is made once', async (deed) => {
    const { call, starts } = await withToolProcess();
    const bad = call('bad.write', { name: 'bad', deed });
    expect(await bad).toMatchObject({ kind: 'cut_off', error: { message: expect.stringContaining('"bad.write"') } });
    expect(await call('t.write', { name: 'next' })).toEqual(returned('next'));
    expect([starts('bad').length, starts('next').length]).toEqual([1, 1]);
  });
});

test('an uncaught exception fails its call alone, and a stray rejection is only logged', async () => {
  const { call, workerLog } = await withToolProcess();
  await call('t.read', { deed: 'count' });
  expect(await call('bad.read', { deed: 'throwLater' })).toMatchObject(
    failed('tool_error', '"bad.read" left an exception uncaught: out of a timer'),
  );
  expect(await call('bad.read', { name: 'fine', deed: 'reject' })).toEqual(returned('fine'));
  expect(await call('t.read', { deed: 'count' })).toEqual(returned(2));
  expect(workerLog.error.mock.calls.map(([, { error }]) => error.split('\n')[0])).toEqual([
    'Error: out of a timer',
    'Error: left behind',
  ]);
});
