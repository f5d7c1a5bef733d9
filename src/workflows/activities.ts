import { proxyActivities, proxyLocalActivities, type ActivityOptions } from '@temporalio/workflow';
import type { Activities } from '../activities/contract.js';

export function activities(options: ActivityOptions): Activities {
  return proxyActivities<Activities>(options);
}

/** For work that changes nothing and must get done: it is tried until a worker finishes it. */
export function persistently(summary: string): Activities {
  return activities({
    summary,
    startToCloseTimeout: '10m',
    heartbeatTimeout: '10s',
    retry: { initialInterval: '200ms', maximumInterval: '5s' },
  });
}

/** For work that changes nothing, done within the workflow task: it costs no round trip to the server. */
export function locally(summary: string): Activities {
  return proxyLocalActivities<Activities>({ summary, startToCloseTimeout: '1m' });
}

/**
 * Tries such work locally first. That holds up queries and signals, and nobody sees it fail, so work that is slow or
 * meets a fault is left to an ordinary activity.
 */
export function promptly<T>(summary: string, work: (activities: Activities) => Promise<T>): Promise<T> {
  const once = proxyLocalActivities<Activities>({ summary, startToCloseTimeout: '5s', retry: { maximumAttempts: 1 } });
  return work(once).catch(() => work(persistently(summary)));
}

/** An activity times its own call. Temporal's limit is this much longer, for a worker that cannot. */
export const timeoutMarginMs = 30_000;
