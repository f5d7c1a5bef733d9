import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { callWithUsage, noteUndoEffect, reconcileTool, type CallOptions } from '../calls/call.js';
import { limits } from '../limits.js';
import {
  allowsRetry,
  retryDelayMs,
  type BatchInput,
  type Call,
  type CallInput,
  type CallResult,
  type Effect,
  type Outcome,
  type Reconciliation,
} from '../protocol.js';
import { segmentStore } from '../storage/segments.js';
import { openLog } from './logs.js';
import type { Resources } from './resources.js';

type Attempt = Call & { effect?: Effect };

function optionsFor(
  { store, namespaceId, tracing }: Resources,
  call: Call,
  signal: AbortSignal,
  waitUntil?: number,
): CallOptions {
  const context = Context.current();
  const { log, info } = context;
  const logFields = { run_id: info.workflowExecution?.workflowId, step_id: call.stepId, tool: call.tool };
  const { workflowId = '', runId: holder = '' } = info.workflowExecution ?? {};
  return {
    signal,
    log: (message, fields) => void log.info(message, fields),
    logFields,
    waitUntil,
    openLog: () => openLog(context, store, call),
    watch: tracing?.stepWatcher(context, call),
    segments: call.tool === 'llm' ? segmentStore(store, { namespaceId, workflowId, holder }) : undefined,
  };
}

/** An agent's turn that cannot read or store its conversation waits for the store, as a write does. */
function storeTroubleIn({ tool }: Call, outcome: Outcome): string | undefined {
  const isTrouble = tool === 'llm' && outcome.kind === 'threw' && outcome.error.type === 'storage';
  return isTrouble ? outcome.error.message : undefined;
}

async function makeCall(resources: Resources, call: Attempt, options: CallOptions): Promise<Omit<CallResult, 'calls'>> {
  const { delayed, ...result } = await callWithUsage(resources.catalog, call, options);
  if (delayed && 'error' in result.outcome)
    return {
      ...result,
      outcome: { kind: 'not_begun', trouble: `${result.outcome.error.message} It will be called again.` },
    };
  const trouble = storeTroubleIn(call, result.outcome);
  if (trouble !== undefined) return { ...result, outcome: { kind: 'not_begun', trouble } };
  noteUndoEffect(resources.catalog, result.outcome);
  return result;
}

export function invoke(resources: Resources, call: Call, signal: AbortSignal): Promise<Omit<CallResult, 'calls'>> {
  return makeCall(resources, { ...call, effect: 'write' }, optionsFor(resources, call, signal));
}

/**
 * Temporal's limit on an activity runs on while other tools delay its call, and would cost the step an attempt. So
 * shortly before that limit the call goes back to the engine, which schedules it anew.
 */
export function handBackTime(): number {
  return Date.now() + Context.current().info.startToCloseTimeoutMs - limits.toolProcess.handBackMs;
}

/** Makes a call that may be repeated, counting the attempts that Temporal has already made. */
export async function repeatable(resources: Resources, call: Attempt, handBackAt: number): Promise<CallResult> {
  const { info, cancellationSignal } = Context.current();
  const counted = { ...call, attempt: call.attempt + info.attempt - 1 };
  const result = await makeCall(resources, counted, optionsFor(resources, counted, cancellationSignal, handBackAt));
  const { kind } = result.outcome;
  return { ...result, calls: kind === 'refused' || kind === 'not_begun' ? info.attempt - 1 : info.attempt };
}

/** Makes one attempt. A tool's failure is a result, unless Temporal is to try again, which would hide any spending. */
export async function attemptCall(
  resources: Resources,
  { call, effect, maxAttempts, retry }: CallInput,
): Promise<CallResult> {
  const { info, cancellationSignal } = Context.current();
  const result = await repeatable(resources, { ...call, effect }, handBackTime());
  const { outcome } = result;
  if (
    info.attempt >= maxAttempts ||
    result.usage ||
    cancellationSignal.aborted ||
    (outcome.kind !== 'threw' && outcome.kind !== 'cut_off')
  )
    return result;
  const { type, message } = outcome.error;
  const delay = retryDelayMs(retry, call.attempt + info.attempt - 1, outcome.error);
  if (!allowsRetry(outcome.error, effect, retry) || delay > limits.temporalRetryDelayMs) return result;
  throw ApplicationFailure.create({ type, message, nextRetryDelay: Math.max(1, delay), category: 'BENIGN' });
}

/** Calls that a cancellation, a delay or the size of the results leaves no room for go back to the engine, not begun. */
export async function attemptBatch(resources: Resources, { calls, lanes, effect }: BatchInput): Promise<CallResult[]> {
  const { cancellationSignal } = Context.current();
  const results = calls.map((): CallResult => ({ outcome: { kind: 'not_begun' }, calls: 0 }));
  const waiting = calls.entries();
  const handBackAt = handBackTime();
  let isLate = false;
  let bytes = 0;
  let yieldedAt = Date.now();
  const lane = async (): Promise<void> => {
    for (const [at, call] of waiting) {
      if (cancellationSignal.aborted || isLate || bytes > limits.outputBytes) return;
      const result = (results[at] = await repeatable(resources, { ...call, effect }, handBackAt));
      isLate ||= result.outcome.kind === 'not_begun';
      bytes += JSON.stringify(result).length;
      // Tools that never wait would otherwise keep the heartbeat from going out.
      if (Date.now() - yieldedAt < limits.batchYieldMs) continue;
      await setImmediate();
      yieldedAt = Date.now();
    }
  };
  setMaxListeners(0, cancellationSignal);
  await Promise.all(Array.from({ length: lanes }, lane));
  return results;
}

export async function reconcile(resources: Resources, call: Call): Promise<Reconciliation> {
  const context = Context.current();
  const watch = resources.tracing?.watcher(context, { role: 'reconcile', stepId: call.stepId });
  const options = { ...optionsFor(resources, call, context.cancellationSignal), watch };
  const found = await reconcileTool(resources.catalog, { ...call, effect: 'write' }, options);
  if (found.kind === 'done') noteUndoEffect(resources.catalog, found.outcome);
  return found;
}
