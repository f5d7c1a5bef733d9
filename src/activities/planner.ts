import { Context } from '@temporalio/activity';
import { thrownError } from '../catalog/call-error.js';
import type { CatalogTool } from '../catalog/index.js';
import type { AskRuntime } from '../catalog/planning.js';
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

function offeredTools({ catalog }: Site): CatalogTool[] {
  return [...catalog.tools.values()].filter(
    ({ name }) => name !== catalog.config.planner?.tool && !catalog.denies(name),
  );
}

/** The tools that a plan may call, without their schemas, which are too large for a request. */
export function listTools(site: Site): JsonObject[] {
  return offeredTools(site).map(({ name, description, effect }) => ({ name, description, effect }));
}

/** Asks once. Whatever the planner does becomes a reply. */
export async function askPlanner(site: Site, context: FeedbackContext, timeoutMs: number): Promise<PlannerReply> {
  const { planner } = site.catalog;
  if (!planner) {
    const message = "This worker's config names no planner. Add planner: { model: NAME } or { tool: NAME } to it.";
    return { error: { type: 'unknown_tool', message } };
  }
  const tools = offeredTools(site).map(({ name, description, effect, inputSchema, outputSchema = null }) => ({
    name,
    description,
    effect,
    input: inputSchema,
    output: outputSchema,
  }));
  try {
    return await planner({ ...context, tools }, askRuntime(timeoutMs));
  } catch (thrown) {
    const { type, message } = thrownError(thrown);
    return { error: { type, message } };
  }
}
