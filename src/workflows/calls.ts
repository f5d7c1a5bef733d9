/** Runs calls as activities, and turns every way in which that can end into a result. */
import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  rootCause,
  TimeoutFailure,
  type ActivityOptions,
} from '@temporalio/workflow';
import type { BatchCommand, CallCommand, StretchCommand, StretchEnd } from '../engine/index.js';
import { limits } from '../limits/versioned.js';
import {
  retryDelayMs,
  type Call,
  type CallResult,
  type Environment,
  type Marking,
  type Reconciliation,
} from '../protocol.js';
import { activities, persistently, timeoutMarginMs } from './activities.js';

function summaryOf({ stepId, tool }: Call, more = ''): string {
  return `${stepId}${more} · ${tool}`.slice(-limits.summaryCharacters);
}

function optionsFor(
  summary: string,
  timeoutMs: number,
  maxAttempts: number,
  delayMs: number,
  environment: Environment,
): ActivityOptions {
  return {
    summary,
    startToCloseTimeout: Math.min(timeoutMs, limits.durationMs) + timeoutMarginMs,
    heartbeatTimeout: environment.heartbeatTimeoutMs,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: {
      maximumAttempts: Math.min(maxAttempts, 2 ** 31 - 1),
      initialInterval: Math.max(1, Math.min(delayMs, limits.temporalRetryDelayMs)),
      backoffCoefficient: 1,
    },
  };
}

export async function runCall(
  command: CallCommand,
  environment: Environment,
  leftAlive: Marking[],
): Promise<CallResult> {
  const { job, call, effect, maxAttempts, retry } = command;
  const proxy = activities(
    optionsFor(summaryOf(call), call.timeoutMs, maxAttempts, retryDelayMs(retry, call.attempt), environment),
  );
  if (effect !== 'write')
    return proxy.callTool({ call, effect, maxAttempts, retry }).catch((error: unknown) => lost(error, maxAttempts));
  const marking = { name: `${call.idempotencyKey}-${job}`, storeId: environment.storeId, stepId: call.stepId };
  return proxy.callWrite(call, marking).catch(() => settle(call, marking, leftAlive));
}

async function settle(call: Call, marking: Marking, leftAlive: Marking[]): Promise<CallResult> {
  const summary = summaryOf(call, ' (what became of it?)');
  try {
    // It waits for as long as the call lives, and is tried again whenever its own time runs out.
    return await persistently(summary).settleWrite(marking, true);
  } catch (error) {
    if (!isCancellation(error)) throw error;
    leftAlive.push(marking);
    // An abort waits neither for the call nor for a store that is down.
    const once = activities({ summary, startToCloseTimeout: '30s', retry: { maximumAttempts: 2 } });
    return CancellationScope.nonCancellable(() => once.settleWrite(marking, false)).catch((failure: unknown) =>
      cutOff(failure, 1, true),
    );
  }
}

export function runBatch(
  { calls, lanes, effect, maxAttempts }: BatchCommand,
  environment: Environment,
): Promise<CallResult[]> {
  const [first] = calls;
  if (!first) return Promise.resolve([]);
  const timeoutMs = first.timeoutMs * Math.ceil(calls.length / lanes);
  return activities(
    optionsFor(summaryOf(first, ` and ${calls.length - 1} more`), timeoutMs, maxAttempts, 0, environment),
  )
    .callBatch({ calls, lanes, effect })
    .catch((error: unknown) => calls.map(() => lost(error, maxAttempts)));
}

/** One attempt: another would make the calls again that have been reported. */
export function runStretch({ job, stretch }: StretchCommand, environment: Environment): Promise<StretchEnd> {
  const { calls } = stretch;
  const [first] = calls;
  const summary = first ? summaryOf(first, ` and up to ${calls.length - 1} more`) : '';
  const timeoutMs = calls.reduce((most, call) => Math.max(most, call.timeoutMs), 0);
  return activities(optionsFor(summary, timeoutMs, 1, 0, environment))
    .callStretch(job, stretch)
    .then(
      (report) => ({ report }),
      (error: unknown) => ({ lost: lost(error, 1) }),
    );
}

export function runReconcile(call: Call, environment: Environment): Promise<Reconciliation> {
  return activities(
    optionsFor(summaryOf(call, ' (reconcile)'), call.timeoutMs, limits.reconcileAttempts, 0, environment),
  )
    .reconcile(call)
    .catch((error: unknown) => ({ kind: 'unsure', message: rootCause(error) ?? 'The worker gave no answer.' }));
}

/** A call that may be repeated gave no result. A store that is down is no fault of the call, which waits for it. */
function lost(failure: unknown, maxAttempts: number): CallResult {
  const cause = failure instanceof ActivityFailure ? failure.cause : undefined;
  if (!(cause instanceof ApplicationFailure && cause.type?.startsWith('ExternalStorage')))
    return cutOff(failure, maxAttempts, false);
  return { outcome: { kind: 'not_begun', trouble: rootCause(cause) ?? cause.message }, calls: 0 };
}

function cutOff(failure: unknown, maxAttempts: number, mayBeAlive: boolean): CallResult {
  const cause = failure instanceof ActivityFailure ? failure.cause : failure;
  const spent = failure instanceof ActivityFailure && failure.retryState === 'MAXIMUM_ATTEMPTS_REACHED';
  const error =
    cause instanceof TimeoutFailure
      ? { type: 'timeout', message: 'The worker stopped answering during the call.' }
      : { type: 'connection_error', message: `The worker gave no result: ${rootCause(failure) ?? 'no reason given'}` };
  return { outcome: { kind: 'cut_off', error, mayBeAlive }, calls: spent ? maxAttempts : 1 };
}
