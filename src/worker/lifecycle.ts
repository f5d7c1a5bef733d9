import type { Worker } from '@temporalio/worker';
import type { PlanWorker } from '../worker.js';

export function lifecycleOf(worker: Worker, onShutdown: () => void, release: () => Promise<unknown>): PlanWorker {
  let running: Promise<void> | undefined;
  const run = (): Promise<void> => (running ??= worker.run().finally(release));
  const shutdown = (): void => {
    // The SDK lets go of a worker only at the end of its run. A failure is for the caller of `run`.
    if (!running) run().catch(() => undefined);
    if (worker.getState() !== 'RUNNING') return;
    worker.shutdown();
    onShutdown();
  };
  return {
    run,
    shutdown,
    async runUntil(work) {
      const ended = run();
      try {
        return await Promise.race([
          typeof work === 'function' ? work() : work,
          ended.then(() => Promise.reject(new Error('The worker was shut down before the work of runUntil ended.'))),
        ]);
      } finally {
        shutdown();
        await ended;
      }
    },
  };
}
