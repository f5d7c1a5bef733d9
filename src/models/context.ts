/** Holds a call to the model's `context_tokens`, since Ollama drops the start of a long prompt and does not say so. */
import type { ModelConfig } from '../config/models.js';
import { limits } from '../limits.js';
import { ToolError } from '../tools/tool.js';
import type { Message, Question } from './messages.js';

/** Each model has its own tokenizer, so this errs high: a piece of a word, a run of spaces, or any other sign. */
export function estimateTokens(text: string): number {
  const piece = / ?(?:[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[\u0370-\u07ff]{1,2}|[!-/:-@[-`{-~]{1,2})|\s{1,8}|[^]/g;
  let tokens = 0;
  while (piece.test(text)) tokens++;
  return tokens;
}

function tooLong({ name, contextTokens }: ModelConfig, finding: string): ToolError {
  const fix = `Shorten the prompt, or give the server a larger context and raise models.${name}.context_tokens.`;
  return new ToolError(`The model "${name}" has room for ${String(contextTokens)} tokens, and ${finding}. ${fix}`, {
    type: 'limit',
  });
}

function tokensOf(message: Message): number {
  if (message.role === 'assistant')
    return sum(message.parts, (part) =>
      estimateTokens(part.type === 'call' ? JSON.stringify([part.id, part.name, part.args]) : part.text),
    );
  const files = message.role === 'user' ? (message.files?.length ?? 0) : 0;
  return estimateTokens(message.text) + files * limits.models.fileTokens;
}

function sum<Item>(items: Item[], count: (item: Item) => number): number {
  return items.reduce((total, item) => total + count(item), 0);
}

function tokensIn({ messages, tools = [] }: Question): number {
  return sum(messages, tokensOf) + sum(tools, (tool) => estimateTokens(JSON.stringify(tool)));
}

const droppedNote = '[This result is left out, since the context is full.]';

/**
 * Leaves out the oldest results, in whole steps, so that the conversation's start stays the same for many turns and a
 * provider's cache holds. Results that the model has yet to see go only if they must.
 */
export function dropResults(config: ModelConfig, question: Question): { messages: Message[]; dropped: number } {
  const { contextTokens, maxOutputTokens = 0 } = config;
  if (contextTokens === undefined || !question.tools) return { messages: question.messages, dropped: 0 };
  const { replyShare, dropShare } = limits.models;
  const forReply = Math.min(
    Math.max(maxOutputTokens, contextTokens * replyShare.least),
    contextTokens * replyShare.most,
  );
  const excess = tokensIn(question) + forReply - contextTokens;
  const step = contextTokens * dropShare;
  const lastReply = question.messages.findLastIndex((each) => each.role === 'assistant' && each.origin !== undefined);
  let [freed, dropped] = [0, 0];
  const messages = question.messages.map((message, at): Message => {
    const wanted = at > lastReply ? excess : Math.ceil(excess / step) * step;
    if (message.role !== 'result' || freed >= wanted) return message;
    const saved = estimateTokens(message.text) - estimateTokens(droppedNote);
    if (saved <= 0) return message;
    freed += saved;
    dropped++;
    return { ...message, text: droppedNote };
  });
  return { messages, dropped };
}

export function demandRoom(config: ModelConfig, question: Question): void {
  if (config.contextTokens === undefined) return;
  const tokens = tokensIn(question);
  if (tokens >= config.contextTokens) throw tooLong(config, `the prompt has about ${tokens}`);
}

/** The server's own count catches what the estimate missed, and a reply that pushed the prompt out. */
export function demandRoomLeft(config: ModelConfig, tokens: number): void {
  if (tokens < (config.contextTokens ?? Infinity)) return;
  throw tooLong(config, `the prompt and the reply took ${tokens}, so the start of the prompt may have been dropped`);
}
