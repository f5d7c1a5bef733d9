/** A conversation in no provider's format. The store holds these shapes, so a field may be added and never changed. */
import type { JsonObject } from '../protocol.js';
import { type ModelArguments, textOf } from './arguments.js';
import type { Attachment } from './files.js';
import { fillPrompt, paragraphs } from './prompt.js';

/** A `signature` or `redacted` text means something only to the provider that gave it, which wants it back. */
export type Said =
  { type: 'text'; text: string } | { type: 'reasoning'; text: string; signature?: string; redacted?: string };

/** `name` is the one that the model sees. */
export interface CallPart {
  type: 'call';
  id: string;
  name: string;
  args: JsonObject;
  signature?: string;
}

export type Message =
  | { role: 'system'; text: string }
  | { role: 'user'; text: string; files?: Attachment[] }
  /** `origin` says who gave it, and in answer to what: see `originOf`. */
  | { role: 'assistant'; parts: (Said | CallPart)[]; origin?: string }
  | { role: 'result'; id: string; name: string; text: string; failed?: boolean };

export interface OfferedTool {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface Question {
  messages: Message[];
  /** Set for an agent's turn. */
  tools?: OfferedTool[];
  /** For the provider's own field. */
  schema?: JsonObject;
  temperature?: number;
  cache?: boolean;
}

function assistantSays(text: string): Message {
  return { role: 'assistant', parts: [{ type: 'text', text }] };
}

/** It joins the user's message if that is the last, since some chat templates refuse two in a row. */
function withUserText(messages: Message[], text: string): Message[] {
  const last = messages.at(-1);
  if (last?.role !== 'user') return [...messages, { role: 'user', text }];
  return [...messages.slice(0, -1), { ...last, text: paragraphs(last.text, text) }];
}

function givenMessages({ system, prompt, messages = [] }: ModelArguments, files: Attachment[]): Message[] {
  const given = prompt === undefined ? messages : [{ role: 'user', content: prompt }];
  // Few servers take a system message anywhere but at the start.
  const instructions = paragraphs(system, ...given.map(({ role, content }) => role === 'system' && content));
  const spoken = given
    .filter(({ role }) => role !== 'system')
    .map(({ role, content: text }, at, all): Message => {
      if (role === 'assistant') return assistantSays(text);
      return { role: 'user', text, ...(at === all.length - 1 && files.length > 0 && { files }) };
    });
  return instructions.trim() === '' ? spoken : [{ role: 'system', text: instructions }, ...spoken];
}

interface Additions {
  files: Attachment[];
  /** What form the answer must have. */
  form: string | undefined;
  feedback: string | undefined;
}

/** What a call says to the model, but for an agent's results. */
export function messagesOf(args: ModelArguments, { files, form, feedback }: Additions): Message[] {
  let messages = givenMessages(args, files);
  if (form) messages = withUserText(messages, form);
  if (!feedback) return messages;
  const lastAnswer = args.last_answer == null ? '' : textOf(args.last_answer);
  if (lastAnswer.trim() !== '') messages = [...messages, assistantSays(lastAnswer)];
  return withUserText(messages, fillPrompt('feedback', { feedback }));
}
