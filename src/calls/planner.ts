/** Asks the config's planner, whether a tool or a model is behind it. */
import type { Catalog } from '../catalog/index.js';
import type { PlannerConfig } from '../config/planning.js';
import { itemOf, type Shape, shapeOf } from '../plan/check/shape.js';
import { type FeedbackContext, isJsonObject, type Json, type JsonObject, type PlannerReply } from '../protocol.js';
import { callWithUsage } from './call.js';
import { readAnswer } from './planner-answer.js';
import { askPlannerModel, type PlannerOptions } from './planner-model.js';
import { plannerTools } from './planner-tools.js';
import type { QuestionOptions } from './question.js';

export function callPlanner(
  catalog: Catalog,
  planner: PlannerConfig,
  context: FeedbackContext,
  options: PlannerOptions,
): Promise<PlannerReply> {
  if (planner.model !== undefined) return askPlannerModel(catalog, planner.model, context, options);
  const told = { ...context, tools: plannerTools(catalog), instructions: planner.instructions ?? null };
  return askPlannerTool(catalog, planner.tool, told, options);
}

/** The config has chosen this call, so it passes no gate. */
async function askPlannerTool(
  catalog: Catalog,
  tool: string,
  told: JsonObject,
  options: QuestionOptions,
): Promise<PlannerReply> {
  const args = declaredFields(shapeOf(catalog.tools.get(tool)?.inputSchema), told);
  const call = { tool, args, idempotencyKey: options.key, attempt: 1, timeoutMs: options.timeoutMs };
  const { outcome, usage } = await callWithUsage(catalog, call, options);
  // Planning always has a budget of tokens.
  if (usage?.problem !== undefined)
    return { answer: { give_up: `Its call of ctx.spend cannot be counted in full. ${usage.problem}` }, usage };
  if (outcome.kind === 'returned') return { answer: readAnswer(outcome.output, catalog), usage };
  return { error: { type: outcome.error.type, message: outcome.error.message }, usage };
}

/** A tool that declares only the fields that it reads must not be refused for the rest, in the lists either. */
function declaredFields(shape: Shape, given: JsonObject, inLists = true): JsonObject {
  const fields = Object.entries(given).flatMap(([name, value]): [string, Json][] => {
    const field = shape.child(name);
    const declared = (item: Json): Json => (isJsonObject(item) ? declaredFields(itemOf(field), item, false) : item);
    return field.types.length === 0 ? [] : [[name, inLists && Array.isArray(value) ? value.map(declared) : value]];
  });
  return Object.fromEntries(fields);
}
