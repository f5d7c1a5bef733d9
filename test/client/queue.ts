import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { inject, type TestContext } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { resolveConfig } from '../../src/config/index.js';
import { createWorker } from '../../src/worker.js';
import { createProbe } from '../support/project.js';

/** A task queue of the test's own, whose worker the test starts and stops. */
export async function openQueue({ onTestFinished }: TestContext) {
  const address = inject('temporalAddress');
  const name = `client-${randomUUID()}`;
  const root = await mkdtemp(path.join(tmpdir(), 'dplan-client-'));
  const config = resolveConfig({ temporal: { address, task_queue: name } }, root);
  const client = await PlanClient.connect({ config });
  onTestFinished(async () => {
    await Promise.all([client.close(), rm(root, { recursive: true, force: true })]);
  });

  /** Gives the function that stops it. */
  async function startWorker() {
    const worker = await createWorker({ config, tools: createProbe().tools });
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

  return { client, startWorker };
}
