import { Context } from '@temporalio/activity';
import { thrownError } from '../catalog/call-error.js';
import type { AskRuntime } from '../catalog/planning.js';
import { plannerTools } from '../catalog/write-plan.js';
import type { FeedbackContext, JsonObject, PlannerReply } from '../protocol.js';
import type { Site } from './site.js';

export function askRuntime(timeoutMs: number): AskRuntime {
  const { cancellationSignal, log, info } = Context.current();
  const asker = info.workflowExecution?.runId ?? '';
  return {
    signal: cancellationSignal,
    log(message, fields) {
      log.info(message, fields);
    },
    timeoutMs,
    key: `${asker}-${info.activityId}`,
    asker,
  };
}

/** The tools that a plan may call, without their schemas, which are too large for a request. */
export function listTools(site: Site): JsonObject[] {
  return plannerTools(site.catalog).map(({ name, description, effect }) => ({ name, description, effect }));
}

/** Asks once. Whatever the planner does becomes a reply. */
export async function askPlanner(site: Site, context: FeedbackContext, timeoutMs: number): Promise<PlannerReply> {
  const { planner } = site.catalog;
  if (!planner) {
    const message = "This worker's config names no planner. Add planner: { model: NAME } or { tool: NAME } to it.";
    return { error: { type: 'unknown_tool', message } };
  }
  try {
    return await planner({ ...context, tools: plannerTools(site.catalog) }, askRuntime(timeoutMs));
  } catch (thrown) {
    const { type, message } = thrownError(thrown);
    return { error: { type, message } };
  }
}
