/** Logs how each attempt ends. An error's message may quote arguments or output, so only its type is given. */
import { ApplicationFailure, Context, log } from '@temporalio/activity';
import type { ActivityInterceptors } from '@temporalio/worker';
import type { LogConfig } from '../config/monitoring.js';
import type { Call, CallResult } from '../protocol.js';
import type { Activities } from './contract.js';

type Fields = Record<string, unknown>;

/** Gives every line of an activity its run, in place of the SDK's task token and ids. */
export function runIdInLogs({ info }: Context): ActivityInterceptors {
  return { outbound: { getLogAttributes: () => ({ run_id: info.workflowExecution?.workflowId }) } };
}

function placeOf({ stepId, tool, attempt }: Call): Fields {
  // Temporal makes some of a step's attempts without the engine.
  return { step_id: stepId, tool, attempt: attempt + Context.current().info.attempt - 1 };
}

function logEnd({ outcome }: CallResult, place: Fields, isWrite: boolean): void {
  if (outcome.kind === 'returned') {
    log.debug('Attempt returned', place);
  } else if (outcome.kind === 'not_begun') {
    log[outcome.trouble ? 'warn' : 'debug']('Attempt not begun', { ...place, error: outcome.trouble });
  } else {
    const message = isWrite && outcome.kind === 'cut_off' ? 'Write in doubt' : 'Attempt failed';
    log.warn(message, { ...place, outcome: outcome.kind, error_type: outcome.error.type });
  }
}

async function logged(call: Call, isWrite: boolean, attempt: () => Promise<CallResult>): Promise<CallResult> {
  const began = Date.now();
  const place = (): Fields => ({ ...placeOf(call), duration_ms: Date.now() - began });
  try {
    const result = await attempt();
    logEnd(result, place(), isWrite);
    return result;
  } catch (error) {
    if (error instanceof ApplicationFailure) {
      log.warn('Attempt failed', { ...place(), outcome: 'threw', error_type: error.type });
    }
    throw error;
  }
}

/** For one of many calls in an activity. Even a line that is dropped costs as much as a quick call. */
export function logSharedEnd(call: Call, result: CallResult, { level }: LogConfig): void {
  if (level === 'debug' || result.outcome.kind !== 'returned') logEnd(result, placeOf(call), false);
}

export function withAttemptLog(activities: Activities, config: LogConfig): Activities {
  return {
    ...activities,
    callTool: (input) => logged(input.call, false, () => activities.callTool(input)),
    callWrite: (call, marking) => logged(call, true, () => activities.callWrite(call, marking)),
    async callBatch(input) {
      const results = await activities.callBatch(input);
      for (const [at, call] of input.calls.entries()) {
        const result = results[at];
        if (result) logSharedEnd(call, result, config);
      }
      return results;
    },
    async settleWrite(marking, wait) {
      const result = await activities.settleWrite(marking, wait);
      logEnd(result, { step_id: marking.stepId, marker: marking.name }, true);
      return result;
    },
    async reconcile(call) {
      const found = await activities.reconcile(call);
      const place = { step_id: call.stepId, tool: call.tool, attempt: call.attempt };
      if (found.kind === 'unsure') log.warn('Write still in doubt', place);
      else log.info('Write reconciled', { ...place, done: found.kind === 'done' });
      return found;
    },
  };
}
