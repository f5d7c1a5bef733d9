/** Reads a model's reply. Whatever is not a whole answer throws UnusableOutput. */
import { limits } from '../limits.js';
import { schemaProblems } from '../plan/index.js';
import { isLongInteger } from '../protocol/exact-json.js';
import { shorten } from '../protocol/safe-text.js';
import type { Json, JsonObject, Usage } from '../protocol.js';
import { UnusableOutput } from '../tools/unusable-output.js';
import { findJson } from './find-json.js';
import type { CallPart, Said } from './messages.js';
import { withoutReasoning } from './reasoning.js';

/** A reply is `broken` if the provider does not say that the model ended it, and `failed` if it names a known error. */
export type Ending =
  | { kind: 'whole' | 'cut' | 'refused' | 'tool_call' }
  | { kind: 'broken'; reason: string }
  | { kind: 'failed'; error: Error };

/** Is given each piece of a reply as it comes. */
export type Listener = (kind: 'text' | 'reasoning', piece: string) => void;

/** The model ended the reply itself. */
export function isEnded({ kind }: Ending): boolean {
  return kind === 'whole' || kind === 'tool_call';
}

/** A call as the model wrote it. */
export type RawCall = Omit<CallPart, 'args'> & { input: string };

export type ReplyPart = Said | RawCall;

export const longIntegerNote = 'An integer past 2^53 is text, to keep its digits.';

export interface Reply {
  /** Of all its parts of text. */
  text: string;
  parts: ReplyPart[];
  ending: Ending;
  usage: Usage;
  warnings: unknown[];
}

/** The start of a provider's words, for a message. */
export function excerpt(text: string): string {
  return shorten(text, limits.models.reasonCharacters);
}

function faultOf({ kind }: Ending, answer: string, unfinished: boolean): string | null {
  if (kind === 'cut') return 'The reply was cut off at the limit on its length. It must be shorter.';
  if (kind === 'refused') return `The model refused to answer. ${excerpt(answer)}`.trim();
  if (kind === 'tool_call') return 'The reply calls a tool, and there is none. It must be the answer itself.';
  if (unfinished) return 'The reply ends inside its reasoning. The answer must follow it.';
  return answer.trim() === '' ? 'The reply is empty.' : null;
}

function jsonIn(answer: string, schema: JsonObject): Json {
  const bracket = schema.type === 'object' ? '{' : schema.type === 'array' ? '[' : undefined;
  const found = findJson(answer, { bracket, fits: (value) => schemaProblems(schema, value).length === 0 });
  if ('fault' in found) throw new UnusableOutput(`The reply must be one JSON value. ${found.fault}`, answer);
  const problems = schemaProblems(schema, found.value).map(({ message }) => message);
  if (problems.length === 0) return found.value;
  if (answer.match(/\d+/g)?.some(isLongInteger)) problems.push(longIntegerNote);
  throw new UnusableOutput(`The reply misses the schema. ${problems.join(' ')}`, found.value);
}

export function readReply({ text, ending }: Reply, schema: JsonObject | undefined): Json {
  const { answer, unfinished } = withoutReasoning(text);
  const fault = faultOf(ending, answer, unfinished);
  if (fault !== null) throw new UnusableOutput(fault, answer);
  return schema ? jsonIn(answer, schema) : answer;
}
