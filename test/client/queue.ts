import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { inject, type TestContext } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { resolveConfig } from '../../src/config/index.js';
import type { Tool } from '../../src/tools/tool.js';
import { createWorker } from '../../src/worker.js';

const tools: Tool[] = [
  { name: 'test.echo', effect: 'read', input: { type: 'object' }, run: (args) => args },
  { name: 'test.fail', effect: 'read', run: () => ({ success: false, error: 'It broke.' }) },
];

export const echo = {
  id: 'echo',
  steps: [{ id: 'a', tool: 'test.echo', args: { n: 1 } }],
  output: '${{ steps.a.output.n }}',
};
export const gated = { ...echo, id: 'gated', steps: [{ ...echo.steps[0], approval: 'Go on?' }] };
export const failing = { id: 'failing', steps: [{ id: 'a', tool: 'test.fail', retry: 1 }] };

/** A task queue of the test's own, with a client and no worker until one is asked for. */
export async function openQueue({ onTestFinished }: TestContext) {
  const address = inject('temporalAddress');
  const name = `client-${randomUUID()}`;
  const root = await mkdtemp(path.join(tmpdir(), 'dplan-client-'));
  const config = resolveConfig({ temporal: { address, task_queue: name } }, root);
  const client = await PlanClient.connect({ config });
  const connection = Connection.lazy({ address });
  onTestFinished(async () => {
    await Promise.all([client.close(), connection.close(), rm(root, { recursive: true, force: true })]);
  });

  /** Gives the function that stops it. */
  async function startWorker() {
    const worker = await createWorker({ config, tools });
    const running = worker.run();
    let stopped = false;
    const stop = async () => {
      if (!stopped) worker.shutdown();
      stopped = true;
      await running;
    };
    onTestFinished(stop);
    return stop;
  }

  return { name, client, temporal: new Client({ connection }), startWorker };
}

export async function collect<T>(items: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
