// A real worker on the suite's server, with probe tools that record every call.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, inject } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { resolveConfig } from '../../src/config/index.js';
import { createWorker } from '../../src/worker.js';

/**
 * `t.read` and `t.write` return `value`. `hold` keeps a call open until `release(name)`, and `fail` throws its
 * fields, on the first `times` calls if given. Calls are told apart by `name`.
 */
export function createProbe() {
  const calls = [];
  const released = new Set();
  const changes = new EventEmitter().setMaxListeners(0);
  const callsOf = (name) => calls.filter((call) => call.name === name);
  async function run(args, ctx) {
    const earlier = callsOf(args.name).length;
    calls.push({ name: args.name, args, key: ctx.idempotencyKey, attempt: ctx.attempt, feedback: ctx.feedback });
    changes.emit('change');
    while (args.hold && !released.has(args.name)) await once(changes, 'change', { signal: ctx.signal });
    if (args.fail && earlier < (args.fail.times ?? Infinity))
      throw Object.assign(new Error(`${args.name} broke`), args.fail);
    if (args.undo) ctx.undoWith('t.write', { name: `undo ${args.name}` });
    return args.values ? args.values[Math.min(earlier, args.values.length - 1)] : args.value;
  }
  const input = { type: 'object', properties: { count: { type: 'integer' }, recipient: { type: 'string' } } };
  return {
    tools: ['read', 'write'].map((effect) => ({ name: `t.${effect}`, description: 'A probe', effect, input, run })),
    calls,
    callsOf,
    async sawCall(name, times = 1) {
      while (callsOf(name).length < times) await once(changes, 'change');
    },
    release(name) {
      released.add(name);
      changes.emit('change');
    },
  };
}

/** One worker and client for the tests of a file or a `describe`. `temporal` is a plain Temporal client. */
export function useProject({ config = {}, tools = [] } = {}) {
  const probe = createProbe();
  const project = { ...probe, taskQueue: `test-${randomUUID()}` };
  let worker, running;
  beforeAll(async () => {
    const address = inject('temporalAddress');
    project.root = mkdtempSync(path.join(tmpdir(), 'dplan-test-'));
    const given = typeof config === 'function' ? await config(project.root) : config;
    const temporal = { address, task_queue: project.taskQueue, ...given.temporal };
    project.config = resolveConfig({ ...given, temporal }, project.root);
    worker = await createWorker({ config: project.config, tools: [...probe.tools, ...tools] });
    running = worker.run();
    project.client = await PlanClient.connect({ config: project.config });
    project.temporal = new Client({ connection: await Connection.connect({ address }) });
  });
  afterAll(async () => {
    for (const { name } of probe.calls) probe.release(name);
    worker?.shutdown();
    await Promise.all([running, project.client?.close(), project.temporal?.connection.close()]);
    rmSync(project.root, { recursive: true, force: true });
  });
  return project;
}
