import type { Config } from '../config/index.js';
import { createWorker } from '../worker.js';

interface ProcessOptions {
  config: Config;
  onReady?: () => void;
  stop?: AbortSignal;
}

/** Runs a worker as the whole of this process, until a signal or `stop`. Calls in flight then finish. */
export async function runWorker({ config, onReady, stop }: ProcessOptions): Promise<void> {
  const worker = await createWorker({ config });
  const running = worker.run();
  const shutdown = (): void => worker.shutdown();
  process.on('SIGTERM', shutdown);
  // A second Ctrl-C ends the process at once.
  process.once('SIGINT', shutdown);
  stop?.addEventListener('abort', shutdown);
  // One tool's stray promise or timer must not cut off every other tool's call.
  const survive = (error: unknown): void => console.error('A tool left an error unhandled:', error);
  process.on('unhandledRejection', survive).on('uncaughtException', survive);
  onReady?.();
  await running;
}
