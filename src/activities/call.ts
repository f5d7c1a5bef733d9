import { ApplicationFailure, Context } from '@temporalio/activity';
import { callTool } from '../catalog/call.js';
import { limits } from '../limits.js';
import { allowsRetry, retryDelayMs, type Call, type CallInput, type CallResult, type Outcome } from '../protocol.js';
import type { Site } from './site.js';

async function invoke({ catalog }: Site, call: Call, signal: AbortSignal): Promise<Outcome> {
  const { log, info } = Context.current();
  const place = { run_id: info.workflowExecution?.workflowId, step_id: call.stepId, tool: call.tool };
  const outcome = await callTool(catalog, call, {
    signal,
    log: (message, fields) => log.info(message, { ...fields, ...place }),
  });
  if ('undo' in outcome && outcome.undo) outcome.undo.effect = catalog.facts(outcome.undo.tool).effect;
  return outcome;
}

/** Makes one attempt. A tool's failure is a result, unless Temporal is to try again. */
export async function attemptCall(site: Site, input: CallInput): Promise<CallResult> {
  const { info, cancellationSignal } = Context.current();
  const call = { ...input.call, attempt: input.call.attempt + info.attempt - 1 };
  const outcome = await invoke(site, call, cancellationSignal);
  if (info.attempt < input.maxAttempts && !cancellationSignal.aborted) retryInTemporal(input, call.attempt, outcome);
  return { outcome, calls: outcome.kind === 'refused' ? info.attempt - 1 : info.attempt };
}

function retryInTemporal({ effect, retry }: CallInput, attempt: number, outcome: Outcome): void {
  if (outcome.kind !== 'threw' && outcome.kind !== 'cut_off') return;
  const { type, message } = outcome.error;
  const delay = retryDelayMs(retry, attempt, outcome.error);
  if (!allowsRetry(outcome.error, effect, retry) || delay > limits.temporalRetryDelayMs) return;
  throw ApplicationFailure.create({ type, message, nextRetryDelay: Math.max(1, delay), category: 'BENIGN' });
}
