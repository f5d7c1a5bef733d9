import { randomUUID } from 'node:crypto';
import os from 'node:os';
import { expect, inject, test, vi } from 'vitest';
import { Temporal } from '../../src/client/connection.js';
import { seesWorker } from '../../src/client/workers.js';
import { resolveConfig } from '../../src/config/index.js';

test('hundreds of runs that look for a worker at once share their calls', async ({ onTestFinished }) => {
  const settings = { temporal: { address: inject('temporalAddress'), task_queue: randomUUID() } };
  const temporal = await Temporal.connect(resolveConfig(settings, os.tmpdir()), {});
  onTestFinished(() => temporal.close());
  const call = vi.spyOn(temporal, 'call');

  const seen = await Promise.all(Array.from({ length: 300 }, () => seesWorker(temporal)));

  expect(new Set(seen)).toEqual(new Set([false]));
  expect(call).toHaveBeenCalledTimes(2);
});
