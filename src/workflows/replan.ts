import { isCancellation, rootCause } from '@temporalio/workflow';
import type { PlanCommand } from '../engine/index.js';
import type { Planned, Revised } from '../plan/compiled.js';
import { planWithRepairs } from '../protocol/repairs.js';
import type { FeedbackContext, PlannerReply } from '../protocol.js';
import { activities, persistently, timeoutMarginMs } from './activities.js';
import { bindsPlanner } from './patches.js';

export type ReplanInput = Pick<PlanCommand, 'context' | 'basis'> & { planner: NonNullable<PlanCommand['planner']> };

async function ask(
  context: FeedbackContext,
  timeoutMs: number,
  ...bound: [tokensLeft?: number]
): Promise<PlannerReply> {
  try {
    return await activities({
      summary: context.diagnostics.length > 0 ? 'Ask the planner for a repair' : 'Ask the planner',
      startToCloseTimeout: timeoutMs + timeoutMarginMs,
      heartbeatTimeout: '10s',
      retry: { maximumAttempts: 1 },
    }).askPlanner(context, timeoutMs, ...bound);
  } catch (error) {
    if (isCancellation(error)) throw error;
    return {
      error: { type: 'timeout', message: `The worker gave no answer: ${rootCause(error) ?? 'no reason given'}` },
    };
  }
}

/** Asks the planner, checks its answer like any plan, and hands problems back for repair. It opens no request. */
export async function replan({ context, basis, planner }: ReplanInput): Promise<Planned> {
  const ifBound = <Argument>(argument: Argument): [Argument?] => (bindsPlanner() ? [argument] : []);
  const { usage, ...ending } = await planWithRepairs<Revised>({
    ...planner,
    ask: (diagnostics, timeoutMs, tokensLeft) => ask({ ...context, diagnostics }, timeoutMs, ...ifBound(tokensLeft)),
    check: (answer) =>
      persistently("Check the planner's answer").checkRevision(answer, basis, ...ifBound('planner' as const)),
  });
  return 'passed' in ending ? { revised: ending.passed, usage } : { gaveUp: { ...ending, tools: [] }, usage };
}
