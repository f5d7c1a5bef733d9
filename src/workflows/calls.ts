/** Runs a call as an activity, and turns every way in which that can end into a result. */
import { ActivityCancellationType, ActivityFailure, TimeoutFailure } from '@temporalio/workflow';
import type { CallCommand } from '../engine/index.js';
import { limits } from '../limits.js';
import { retryDelayMs, type CallResult, type Environment } from '../protocol.js';
import { activities } from './activities.js';

/** The activity times its own call. Temporal's limit is for a worker that cannot. */
const timeoutMarginMs = 30_000;

export async function runCall(command: CallCommand, environment: Environment): Promise<CallResult> {
  const { call, effect, maxAttempts, retry } = command;
  const delay = Math.max(1, Math.min(retryDelayMs(retry, call.attempt), limits.temporalRetryDelayMs));
  try {
    return await activities({
      summary: `${call.stepId} · ${call.tool}`.slice(-limits.summaryCharacters),
      startToCloseTimeout: call.timeoutMs + timeoutMarginMs,
      heartbeatTimeout: environment.heartbeatTimeoutMs,
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      retry: { maximumAttempts: Math.min(maxAttempts, 2 ** 31 - 1), initialInterval: delay, backoffCoefficient: 1 },
    }).callTool({ call, effect, maxAttempts, retry });
  } catch (error) {
    return lost(error, maxAttempts);
  }
}

function lost(failure: unknown, maxAttempts: number): CallResult {
  const cause = failure instanceof ActivityFailure ? failure.cause : failure;
  const spent = failure instanceof ActivityFailure && failure.retryState === 'MAXIMUM_ATTEMPTS_REACHED';
  const error =
    cause instanceof TimeoutFailure
      ? { type: 'timeout', message: 'The worker stopped answering during the call.' }
      : {
          type: 'connection_error',
          message: `The worker gave no result: ${cause instanceof Error ? cause.message : 'no reason given'}`,
        };
  return { outcome: { kind: 'cut_off', error, mayBeAlive: false }, calls: spent ? maxAttempts : 1 };
}
