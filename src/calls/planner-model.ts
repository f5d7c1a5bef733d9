/** Asks a model for a plan, and describes tools to it until it answers with one. */
import { LRUCache } from 'lru-cache';
import type { Catalog } from '../catalog/index.js';
import { limits } from '../limits.js';
import { type Available, type Conversation, plannerPrompt } from '../models/planner-prompt.js';
import { kindNames } from '../plan/kinds/index.js';
import { addUsage, type FeedbackContext, type PlannerReply, type Usage } from '../protocol.js';
import { askModel } from './ask-model.js';
import { queriesIn, readModelAnswer } from './planner-answer.js';
import { plannerTools } from './planner-tools.js';
import type { QuestionOptions } from './question.js';

export interface PlannerOptions extends QuestionOptions {
  /** What earlier tries have left of `planner.max_tokens`. */
  tokensLeft: number;
}

/** A repair that lands on another worker makes do with the diagnostics. */
const conversations = new LRUCache<string, Conversation>({ max: limits.models.rememberedReplies });

function conversationOf(id: string): Conversation {
  const conversation = conversations.get(id) ?? { queries: [], lookupsLeft: limits.models.tools.lookups };
  conversations.set(id, conversation);
  return conversation;
}

function availableIn(catalog: Catalog): Available {
  const { models, secrets, planner } = catalog.config;
  return {
    actions: kindNames.filter((action) => !catalog.actions.has(action) || !catalog.denies(action)),
    tools: plannerTools(catalog),
    models: models.map(({ name }) => name),
    plans: [...catalog.checkContext.plans.names()],
    secrets: secrets.map(({ name, tools }) => ({ name, tools })),
    instructions: planner?.instructions,
  };
}

export async function askPlannerModel(
  catalog: Catalog,
  model: string,
  context: FeedbackContext,
  options: PlannerOptions,
): Promise<PlannerReply> {
  const deadline = Date.now() + options.timeoutMs;
  const available = availableIn(catalog);
  const conversation = conversationOf(options.conversation);
  let usage: Usage | undefined;
  for (;;) {
    const prompt = await plannerPrompt(context, available, conversation);
    const timeoutMs = deadline - Date.now();
    if (timeoutMs <= 0)
      return { error: { type: 'timeout', message: 'It ran out of time. Raise planner.timeout.' }, usage };
    const question = { ...prompt, model, cache: true };
    const { outcome, usage: used } = await askModel(catalog, question, { ...options, timeoutMs });
    if (used) usage = addUsage(usage, used);
    // The provider has refused for good, or has been retried already: a repair would only ask it the same again.
    if (!('output' in outcome)) return { answer: { give_up: outcome.error.message }, usage };
    const text = typeof outcome.output === 'string' ? outcome.output : '';
    if ('error' in outcome) {
      conversation.last = { text, fault: outcome.error.message };
      return { error: outcome.error, usage };
    }
    const answer = readModelAnswer(text, catalog);
    const queries = queriesIn(answer);
    if (!queries) {
      conversation.last = { text };
      return { answer, usage };
    }
    if (conversation.lookupsLeft === 0) {
      const message = `It asked about tools more than ${limits.models.tools.lookups} times.`;
      conversation.last = { text, fault: 'No more tools can be described. Write the plan, or give up.' };
      return { error: { type: 'limit', message }, usage };
    }
    if ((usage?.tokens ?? 0) >= options.tokensLeft) {
      const message = 'It ran out of tokens while it asked about tools. Raise planner.max_tokens.';
      return { error: { type: 'limit', message }, usage };
    }
    conversation.lookupsLeft--;
    conversation.queries = [...new Set([...queries, ...conversation.queries])];
  }
}
