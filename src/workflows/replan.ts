import { isCancellation, rootCause } from '@temporalio/workflow';
import type { PlanCommand } from '../engine/index.js';
import { limits } from '../limits.js';
import type { Planned } from '../plan/compiled.js';
import { isJsonObject, type Diagnostic, type FeedbackContext, type PlannerReply } from '../protocol.js';
import { activities, persistently, timeoutMarginMs } from './activities.js';

export type ReplanInput = Pick<PlanCommand, 'context' | 'basis'> & { planner: NonNullable<PlanCommand['planner']> };

async function ask(context: FeedbackContext, timeoutMs: number): Promise<PlannerReply> {
  try {
    return await activities({
      summary: context.diagnostics.length > 0 ? 'Ask the planner for a repair' : 'Ask the planner',
      startToCloseTimeout: timeoutMs + timeoutMarginMs,
      heartbeatTimeout: '10s',
      retry: { maximumAttempts: 1 },
    }).askPlanner(context, timeoutMs);
  } catch (error) {
    if (isCancellation(error)) throw error;
    return {
      error: { type: 'timeout', message: `The worker gave no answer: ${rootCause(error) ?? 'no reason given'}` },
    };
  }
}

/** Asks the planner, checks its answer like any plan, and hands problems back for repair. It opens no request. */
export async function replan({ context, basis, planner }: ReplanInput): Promise<Planned> {
  const deadline = Date.now() + planner.timeoutMs;
  const usage = { tokens: 0, costUsd: 0 };
  let diagnostics: Diagnostic[] = [];
  let reason = 'It had no time.';
  for (
    let repairs = 0;
    repairs <= limits.plannerRepairs && Date.now() < deadline && usage.tokens < planner.maxTokens;
    repairs++
  ) {
    const reply = await ask({ ...context, diagnostics }, deadline - Date.now());
    usage.tokens += reply.usage?.tokens ?? 0;
    usage.costUsd += reply.usage?.costUsd ?? 0;
    if ('error' in reply) {
      reason = reply.error.message;
      continue;
    }
    const { answer } = reply;
    if (isJsonObject(answer) && (answer.give_up ?? false) !== false) {
      reason =
        typeof answer.give_up === 'string' ? answer.give_up.slice(0, limits.errorMessageCharacters) : 'It gave up.';
      break;
    }
    const checked = await persistently("Check the planner's answer").checkRevision(answer, basis);
    if (!('diagnostics' in checked)) return { revised: checked, usage };
    diagnostics = checked.diagnostics;
    reason = `Its last answer fails the checks. ${diagnostics.find(({ severity }) => severity === 'error')?.message ?? ''}`;
  }
  return { gaveUp: { reason, diagnostics, tools: [] }, usage };
}
