import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { callMetered, reconcileTool, type Runtime } from '../catalog/call.js';
import { limits } from '../limits.js';
import {
  allowsRetry,
  retryDelayMs,
  type BatchInput,
  type Call,
  type CallInput,
  type CallResult,
  type Outcome,
  type Reconciliation,
} from '../protocol.js';
import type { Site } from './site.js';

function runtimeOf(call: Call, signal: AbortSignal): Runtime {
  const { log, info } = Context.current();
  const place = { run_id: info.workflowExecution?.workflowId, step_id: call.stepId, tool: call.tool };
  return { signal, log: (message, fields) => void log.info(message, { ...fields, ...place }) };
}

/** The engine knows only the tools that its plan names, and an undo may be any other. */
function noteUndoEffect({ catalog }: Site, outcome: Outcome): void {
  if ('undo' in outcome && outcome.undo) outcome.undo.effect = catalog.facts(outcome.undo.tool).effect;
}

export async function invoke(site: Site, call: Call, signal: AbortSignal): Promise<Omit<CallResult, 'calls'>> {
  const result = await callMetered(site.catalog, call, runtimeOf(call, signal));
  noteUndoEffect(site, result.outcome);
  return result;
}

/** Makes a call that may be repeated, counting the attempts that Temporal has already made. */
async function repeatable(site: Site, call: Call): Promise<CallResult> {
  const { info, cancellationSignal } = Context.current();
  const result = await invoke(site, { ...call, attempt: call.attempt + info.attempt - 1 }, cancellationSignal);
  return { ...result, calls: result.outcome.kind === 'refused' ? info.attempt - 1 : info.attempt };
}

/** Makes one attempt. A tool's failure is a result, unless Temporal is to try again. */
export async function attemptCall(site: Site, { call, effect, maxAttempts, retry }: CallInput): Promise<CallResult> {
  const { info, cancellationSignal } = Context.current();
  const result = await repeatable(site, call);
  const { outcome } = result;
  if (
    info.attempt >= maxAttempts ||
    cancellationSignal.aborted ||
    (outcome.kind !== 'threw' && outcome.kind !== 'cut_off')
  )
    return result;
  const { type, message } = outcome.error;
  const delay = retryDelayMs(retry, call.attempt + info.attempt - 1, outcome.error);
  if (!allowsRetry(outcome.error, effect, retry) || delay > limits.temporalRetryDelayMs) return result;
  throw ApplicationFailure.create({ type, message, nextRetryDelay: Math.max(1, delay), category: 'BENIGN' });
}

/** Calls that a cancellation or the size of the results leaves no room for go back to the engine, not begun. */
export async function attemptBatch(site: Site, { calls, lanes }: BatchInput): Promise<CallResult[]> {
  const { cancellationSignal } = Context.current();
  const results = calls.map((): CallResult => ({ outcome: { kind: 'not_begun' }, calls: 0 }));
  const waiting = calls.entries();
  let bytes = 0;
  let yieldedAt = Date.now();
  const lane = async (): Promise<void> => {
    for (const [at, call] of waiting) {
      if (cancellationSignal.aborted || bytes > limits.outputBytes) return;
      results[at] = await repeatable(site, call);
      bytes += JSON.stringify(results[at]).length;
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

export async function reconcile(site: Site, call: Call): Promise<Reconciliation> {
  const found = await reconcileTool(site.catalog, call, runtimeOf(call, Context.current().cancellationSignal));
  if (found.kind === 'done') noteUndoEffect(site, found.outcome);
  return found;
}
