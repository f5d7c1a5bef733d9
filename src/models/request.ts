/** A question in the form that a provider's client takes. */
import type { ModelConfig } from '../config/models.js';
import { isJsonObject } from '../protocol.js';
import type { CallPart, Message, Question, Said } from './messages.js';
import type { Request } from './providers.js';

type Sent = Request['prompt'][number];
type SentPart = Extract<Sent, { role: 'assistant' }>['content'][number];

function partOf(part: Said | CallPart): SentPart {
  if (part.type === 'text') return part;
  const { signature } = part;
  if (part.type === 'reasoning') {
    const anthropic = { signature, redactedData: part.redacted };
    return { type: 'reasoning', text: part.text, providerOptions: { anthropic } };
  }
  const google = { thoughtSignature: signature };
  return { type: 'tool-call', toolCallId: part.id, toolName: part.name, input: part.args, providerOptions: { google } };
}

function sentAs(message: Message): Sent {
  switch (message.role) {
    case 'system':
      return { role: 'system', content: message.text };
    case 'user': {
      const files = (message.files ?? []).map(({ data, mediaType }) => ({ type: 'file' as const, data, mediaType }));
      return { role: 'user', content: [...files, { type: 'text', text: message.text }] };
    }
    case 'assistant':
      return { role: 'assistant', content: message.parts.map(partOf) };
    case 'result': {
      const { id, name, text: value, failed } = message;
      const output = { type: failed ? ('error-text' as const) : ('text' as const), value };
      return { role: 'tool', content: [{ type: 'tool-result', toolCallId: id, toolName: name, output }] };
    }
  }
}

/**
 * Where Anthropic is to cache up to: the system prompt, and the end of a conversation. It looks only 20 blocks back
 * for an earlier end, so that of the turn before is marked again.
 */
function cachedEnds({ messages, tools }: Question): number[] {
  const system = messages.findIndex(({ role }) => role === 'system');
  if (!tools) return [system];
  const lastReply = messages.findLastIndex((message) => message.role === 'assistant' && message.origin !== undefined);
  return [system, lastReply - 1, messages.length - 1];
}

function promptOf(config: ModelConfig, question: Question): Sent[] {
  const ends = question.cache && config.provider === 'anthropic' ? cachedEnds(question) : [];
  const { cacheControl: configured } = config.options;
  // Anthropic refuses a mark that lasts longer than one before it.
  const mark = { anthropic: { cacheControl: isJsonObject(configured) ? configured : { type: 'ephemeral' } } };
  return question.messages.map((message, at) => ({
    ...sentAs(message),
    ...(ends.includes(at) && { providerOptions: mark }),
  }));
}

function providerOptionsOf({ provider, options }: ModelConfig): Request['providerOptions'] {
  if (provider === 'anthropic') return { anthropic: options };
  // Strict mode refuses most schemas, and the reply is checked against the whole of one anyway.
  return { [provider === 'openai' ? 'openai' : 'compatible']: { strictJsonSchema: false, ...options } };
}

export function requestFor(config: ModelConfig, question: Question, abortSignal: AbortSignal): Request {
  const { schema, tools = [], temperature } = question;
  // Providers take only the schema of an object.
  const isStructured = config.structuredOutput && schema?.type === 'object';
  return {
    prompt: promptOf(config, question),
    tools: tools.map((tool) => ({ type: 'function', ...tool })),
    responseFormat: isStructured ? { type: 'json', schema } : { type: 'text' },
    maxOutputTokens: config.maxOutputTokens,
    temperature,
    providerOptions: providerOptionsOf(config),
    abortSignal,
  };
}
