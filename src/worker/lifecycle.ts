import type { Worker } from '@temporalio/worker';

export interface PlanWorker {
  /** Works until `shutdown` is called and the calls in flight have finished. A second call joins the first. */
  run(): Promise<void>;
  /** Safe at any time. A worker that has not run yet closes its connections, and `run` then only waits for that. */
  shutdown(): void;
  /** Works while `work` runs, then shuts down. */
  runUntil<T>(work: Promise<T> | (() => Promise<T>)): Promise<T>;
}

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
