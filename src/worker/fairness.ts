/** Keeps wide runs from starving a small one, by starting their calls a little later while it is on the move. */
import type { Context } from '@temporalio/activity';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { Activities } from '../activities/contract.js';
import { limits } from '../limits.js';
import { RightOfWay } from './right-of-way.js';

const { longestWaitMs, heartbeatShare, slotShare } = limits.fairness;

/** What a run has many of. The rest is rare, and a person or a workflow task may be waiting for it. */
const calls: ReadonlySet<string> = new Set<keyof Activities>(['callTool', 'callWrite', 'callBatch', 'callStretch']);

export interface Fairness {
  interceptor: ActivityInterceptorsFactory;
  /** For a shutdown: nothing waits any longer. */
  close: () => void;
}

/** A call waits before its timeout starts and before a write claims its marker, as if it had been delivered later. */
export function createFairness(slots: number): Fairness {
  const rightOfWay = new RightOfWay();
  let slotsInUse = 0;

  function turnOf(runId: string, context: Context): Promise<void> | undefined {
    const { activityType, heartbeatTimeoutMs = Infinity } = context.info;
    // A waiting call keeps its slot, and the small run needs one too.
    if (!calls.has(activityType) || slotsInUse > slots * slotShare) return undefined;
    return rightOfWay.turnOf({
      runId,
      longestWaitMs: Math.min(longestWaitMs, heartbeatTimeoutMs * heartbeatShare),
      cancelled: context.cancellationSignal,
      beat: () => context.heartbeat(),
    });
  }

  const interceptor: ActivityInterceptorsFactory = (context) => ({
    inbound: {
      async execute(input, next) {
        const runId = context.info.workflowExecution?.workflowId;
        if (runId === undefined) return next(input);
        slotsInUse++;
        rightOfWay.began(runId);
        try {
          await turnOf(runId, context);
          return await next(input);
        } finally {
          slotsInUse--;
          rightOfWay.ended(runId);
        }
      },
    },
  });
  return { interceptor, close: () => rightOfWay.close() };
}
