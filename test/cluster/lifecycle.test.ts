import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { expect, inject, onTestFinished, test } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { createWorker } from '../../src/worker.js';
import { project } from '../config/project.js';
import { createProbe } from '../support/project.js';
import { read, stepOf } from '../support/steps.js';

const newConfig = () => ({
  temporal: { address: inject('temporalAddress'), task_queue: randomUUID() },
  storage: { dir: project({}) },
});

test('runUntil gives the result of its work, and leaves the worker stopped', async () => {
  const config = newConfig();
  const worker = await createWorker({ config, tools: createProbe().tools });
  const client = await PlanClient.connect({ config });
  onTestFinished(() => client.close());
  const report = await worker.runUntil(async () => (await client.start({ steps: [read('a', { value: 7 })] })).result());
  expect(stepOf(report, 'a').output).toBe(7);
  await expect(worker.run()).resolves.toBeUndefined();
});

test('runUntil throws what its work threw, or that the worker was shut down first', async () => {
  const failing = await createWorker({ config: newConfig() });
  await expect(failing.runUntil(() => Promise.reject(new Error('broke')))).rejects.toThrow('broke');
  const stopped = await createWorker({ config: newConfig() });
  stopped.shutdown();
  stopped.shutdown();
  await expect(stopped.run()).resolves.toBeUndefined();
  await expect(stopped.runUntil(new Promise(() => {}))).rejects.toThrow('shut down before');
});

test('a process ends by itself after shutdown with no run', async () => {
  const script = `import('durable-plan/worker')
    .then(({ createWorker }) => createWorker({ config: ${JSON.stringify(newConfig())} }))
    .then((worker) => worker.shutdown());`;
  const ended = promisify(execFile)(process.execPath, ['--eval', script], { timeout: 50_000 });
  await expect(ended).resolves.toEqual({ stdout: '', stderr: '' });
});
