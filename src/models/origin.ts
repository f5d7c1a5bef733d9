/** Reasoning goes back only to the model that gave it. Another provider would refuse its signatures. */
import type { ModelConfig } from '../config/models.js';
import { fnv1a } from '../protocol/fnv1a.js';
import type { CallPart, Message, OfferedTool, Said } from './messages.js';
import { withoutReasoning } from './reasoning.js';

/**
 * Anthropic also binds reasoning to all that came before it, and refuses it once a tool or a result there has changed.
 * It takes a reply whose reasoning is left out.
 */
export function originOf({ provider, baseUrl, model }: ModelConfig, tools: OfferedTool[], dropped: number): string {
  return fnv1a(JSON.stringify([provider, baseUrl, model, ...(provider === 'anthropic' ? [tools, dropped] : [])]));
}

function forOthers(part: Said | CallPart): (Said | CallPart)[] {
  if (part.type === 'call') return [{ ...part, signature: undefined }];
  const text = part.type === 'text' ? withoutReasoning(part.text).answer : '';
  return text.trim() === '' ? [] : [{ type: 'text', text }];
}

export function withOwnReasoning(messages: Message[], origin: string): Message[] {
  return messages.map((message) =>
    message.role !== 'assistant' || (message.origin ?? origin) === origin
      ? message
      : { ...message, parts: message.parts.flatMap(forOthers) },
  );
}
