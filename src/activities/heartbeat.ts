import { Context, heartbeat } from '@temporalio/activity';

/** Heartbeats carry an abort to the worker, so they go out far more often than liveness needs. */
const intervalMs = 300;

/** Beats for work that knows nothing of Temporal. Quick work ends before the first beat, and so costs none. */
export async function beating<T>(work: () => Promise<T>): Promise<T> {
  if (Context.current().info.isLocal) return work();
  const timer = setInterval(heartbeat, intervalMs);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
