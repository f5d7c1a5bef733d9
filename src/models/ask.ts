/** Gets one whole reply, from a model or from one that it falls back to. */
import { type ModelConfig, withFallbacks } from '../config/models.js';
import { quote } from '../plan/wording.js';
import { type ToolContext, ToolError } from '../tools/tool.js';
import { demandRoom, demandRoomLeft, dropResults } from './context.js';
import type { Question } from './messages.js';
import { originOf, withOwnReasoning } from './origin.js';
import { isEnded, type Reply } from './reply.js';
import type { Transcript } from './transcript.js';

export type Answered = Reply & { origin: string };

export function modelsFor(name: string, models: readonly ModelConfig[]): ModelConfig[] {
  const found = withFallbacks(name, models);
  if (found.length > 0) return found;
  const message = `The worker's config has no model ${quote(name)}. Add it under "models", with its provider and model.`;
  throw new ToolError(message, { type: 'invalid_args' });
}

async function askOne(
  model: ModelConfig,
  whole: Question,
  transcript: Transcript,
  ctx: ToolContext,
): Promise<Answered> {
  const { messages, dropped } = dropResults(model, whole);
  const origin = originOf(model, whole.tools ?? [], dropped);
  const question = { ...whole, messages: withOwnReasoning(messages, origin) };
  demandRoom(model, question);
  if (dropped > 0) ctx.log('The oldest results are left out, to fit the context.', { model: model.name, dropped });
  const { generate } = await import('./generate.js');
  const reply = await generate(model, question, ctx.signal, transcript.hear);
  transcript.end();
  ctx.spend?.(reply.usage);
  if (reply.warnings.length > 0) ctx.log('The provider has warnings.', { model: model.name, warnings: reply.warnings });
  if (reply.ending.kind === 'failed') throw reply.ending.error;
  if (reply.ending.kind === 'broken') {
    const message = `The reply of the model "${model.name}" is not known to be whole. ${reply.ending.reason}`;
    throw new ToolError(message, { type: 'connection_error' });
  }
  if (isEnded(reply.ending)) demandRoomLeft(model, reply.usage.tokens);
  return { ...reply, origin };
}

function isOutage({ type }: ToolError): boolean {
  return type === 'connection_error' || type === 'rate_limit';
}

/** It has the first model's type, so that a spare with no key does not end a step that could wait for the first. */
function allFailed(errors: ToolError[]): ToolError {
  const waits = errors.filter(isOutage).map(({ retryAfterMs = 0 }) => retryAfterMs);
  const message = errors.map((error) => error.message).join('\n');
  return new ToolError(message, { type: errors[0]?.type, retryAfterMs: Math.min(...waits) || undefined });
}

export async function ask(
  models: ModelConfig[],
  question: Question,
  transcript: Transcript,
  ctx: ToolContext,
): Promise<Answered> {
  const errors: ToolError[] = [];
  for (const model of models) {
    const last = errors.at(-1);
    if (last) {
      transcript.breakOff(model.name);
      ctx.log(`Falling back to the model "${model.name}". ${last.message}`);
    }
    try {
      return await askOne(model, question, transcript, ctx);
    } catch (error) {
      const goesOn = error instanceof ToolError && models.length > 1 && (last !== undefined || isOutage(error));
      if (!goesOn || ctx.signal.aborted) throw error;
      errors.push(error);
    }
  }
  throw allFailed(errors);
}
