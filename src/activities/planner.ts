import { Context } from '@temporalio/activity';
import { thrownError } from '../calls/call-error.js';
import { callPlanner } from '../calls/planner.js';
import { limits } from '../limits.js';
import { roleId } from '../protocol/logs.js';
import type { FeedbackContext, PlannerReply } from '../protocol.js';
import { messageOf } from '../thrown.js';
import type { Author } from './logs.js';
import { questionOptions } from './question.js';
import type { Resources } from './resources.js';

/** Undefined if the plan is the run's own. */
function stepOf({ plan, plan_id }: FeedbackContext): string | undefined {
  return plan === null ? plan_id : undefined;
}

/** The planner works in a child of the run, whose id may hold only the start of the run's. */
async function authorOf(question: FeedbackContext): Promise<Author | undefined> {
  const context = Context.current();
  try {
    const { client, info } = context;
    const own = client.workflow.getHandle(info.workflowExecution?.workflowId ?? '', info.workflowExecution?.runId);
    const { parentExecution } = await client.withDeadline(Date.now() + limits.logs.findRunMs, () => own.describe());
    const stepId = roleId('planner', stepOf(question));
    return { runId: parentExecution?.workflowId ?? undefined, stepId, attempt: 1 };
  } catch (error) {
    context.log.warn("The planner's run was not found, so this answer has no log", { error: messageOf(error) });
    return undefined;
  }
}

/** Asks once. Whatever the planner does becomes a reply. */
export async function askPlanner(
  resources: Resources,
  context: FeedbackContext,
  timeoutMs: number,
  tokensLeft?: number,
): Promise<PlannerReply> {
  const { planner } = resources.catalog.config;
  if (!planner) {
    const message = "This worker's config names no planner. Add planner: { model: NAME } or { tool: NAME } to it.";
    return { error: { type: 'unknown_tool', message } };
  }
  try {
    const purpose = { role: 'planner', stepId: stepOf(context) } as const;
    const options = questionOptions(resources, timeoutMs, await authorOf(context), purpose);
    return await callPlanner(resources.catalog, planner, context, {
      ...options,
      tokensLeft: tokensLeft ?? planner.maxTokens,
    });
  } catch (thrown) {
    const { type, message } = thrownError(thrown);
    return { error: { type, message } };
  }
}
