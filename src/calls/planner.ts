/** Asks the config's planner, whether a tool or a model is behind it. */
import type { Catalog } from '../catalog/index.js';
import type { PlannerConfig } from '../config/planning.js';
import { limits } from '../limits.js';
import { findJson } from '../models/find-json.js';
import { type LastReply, type Available, plannerPrompt } from '../models/planner-prompt.js';
import { placeInPlan } from '../plan/check/places.js';
import { readDocument } from '../plan/index.js';
import { kindNames } from '../plan/kinds/index.js';
import { settleNumbers } from '../plan/numbers.js';
import { type FeedbackContext, isJsonObject, type Json, type JsonObject, type PlannerReply } from '../protocol.js';
import { askModel } from './ask-model.js';
import { callWithUsage } from './call.js';
import type { QuestionOptions } from './question.js';

export function callPlanner(
  catalog: Catalog,
  planner: PlannerConfig,
  context: FeedbackContext,
  options: QuestionOptions,
): Promise<PlannerReply> {
  return planner.model === undefined
    ? askPlannerTool(catalog, planner.tool, context, options)
    : askPlannerModel(catalog, planner.model, context, options);
}

/** The config has chosen this call, so it passes no gate. */
async function askPlannerTool(
  catalog: Catalog,
  tool: string,
  context: FeedbackContext,
  options: QuestionOptions,
): Promise<PlannerReply> {
  const args = declaredFields(catalog.tools.get(tool)?.inputSchema ?? {}, context);
  const call = { tool, args, idempotencyKey: options.key, attempt: 1, timeoutMs: options.timeoutMs };
  const { outcome, usage } = await callWithUsage(catalog, call, options);
  // Planning always has a budget of tokens.
  if (usage?.problem !== undefined)
    return { answer: { give_up: `Its call of ctx.spend cannot be counted in full. ${usage.problem}` }, usage };
  if (outcome.kind === 'returned') return { answer: readAnswer(outcome.output, catalog), usage };
  return { error: { type: outcome.error.type, message: outcome.error.message }, usage };
}

/** A tool that declares only the fields that it reads must not be refused for the rest. */
function declaredFields({ properties, additionalProperties }: JsonObject, context: JsonObject): JsonObject {
  if (additionalProperties !== false || !isJsonObject(properties)) return context;
  return Object.fromEntries(Object.entries(context).filter(([name]) => Object.hasOwn(properties, name)));
}

/** Text that holds no plan stays as it is, and the check of the revision says what is wrong with it. */
function readAnswer(output: Json, { checkContext }: Catalog): Json {
  if (typeof output !== 'string') return output;
  const { value, numbers } = readDocument(output, null);
  if (typeof value !== 'object' || value === null) return output;
  const [plan, base] = Array.isArray(value) ? [{ steps: value }, ['steps']] : [value, []];
  return settleNumbers(value, numbers, (path) => placeInPlan(plan, [...base, ...path], checkContext)).value;
}

const answerFields = ['steps', 'done', 'give_up'];

function isAnswer(value: Json): boolean {
  return isJsonObject(value) && answerFields.some((field) => Object.hasOwn(value, field));
}

/** JSON is looked for first, since YAML would take "Here it is: {…}" for a mapping. */
function readModelAnswer(text: string, catalog: Catalog): Json {
  const isYaml = new RegExp(`^(${answerFields.join('|')}):`, 'm').test(text);
  const found = isYaml ? null : findJson(text, { bracket: '{', fits: isAnswer });
  if (found && 'fault' in found && found.rivals?.some(isAnswer)) return text;
  return found && 'value' in found && isAnswer(found.value) ? found.value : readAnswer(text, catalog);
}

/** By conversation. A repair that lands on another worker makes do with the diagnostics. */
const lastReplies = new Map<string, LastReply>();

function remember(conversation: string, reply: LastReply): void {
  lastReplies.set(conversation, reply);
  const [oldest = conversation] = lastReplies.keys();
  if (lastReplies.size > limits.models.rememberedReplies) lastReplies.delete(oldest);
}

function availableIn(catalog: Catalog): Available {
  const { models, secrets } = catalog.config;
  return {
    actions: kindNames.filter((action) => !catalog.actions.has(action) || !catalog.denies(action)),
    models: models.map(({ name }) => name),
    plans: [...catalog.checkContext.plans.names()],
    secrets: secrets.map(({ name, tools }) => ({ name, tools })),
  };
}

async function askPlannerModel(
  catalog: Catalog,
  model: string,
  context: FeedbackContext,
  options: QuestionOptions,
): Promise<PlannerReply> {
  const prompt = plannerPrompt(context, availableIn(catalog), lastReplies.get(options.conversation));
  const { outcome, usage } = await askModel(catalog, { ...prompt, model, cache: true }, options);
  // The provider has refused for good, or has been retried already: a repair would only ask it the same again.
  if (!('output' in outcome)) return { answer: { give_up: outcome.error.message }, usage };
  const text = typeof outcome.output === 'string' ? outcome.output : '';
  remember(options.conversation, { text, fault: 'error' in outcome ? outcome.error.message : undefined });
  return 'error' in outcome ? { error: outcome.error, usage } : { answer: readModelAnswer(text, catalog), usage };
}
