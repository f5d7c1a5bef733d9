/** Reads a model's reply. Whatever is not a whole answer throws UnusableOutput. */
import type { FinishReason } from 'ai';
import { limits } from '../limits.js';
import { schemaProblems } from '../plan/index.js';
import { json } from '../plan/read/json.js';
import { ReadFault } from '../plan/read/syntax.js';
import { shorten } from '../protocol/safe-text.js';
import type { Json, JsonObject, Usage } from '../protocol.js';
import { UnusableOutput } from '../tools/unusable-output.js';

export interface Reply {
  text: string;
  finishReason: FinishReason;
  usage: Usage;
  warnings: unknown[];
}

/** The start of a provider's words, for a message. */
export function excerpt(text: string): string {
  return shorten(text, limits.models.reasonCharacters);
}

function faultOf({ text, finishReason }: Reply): string | null {
  switch (finishReason) {
    case 'length':
      return 'The reply was cut off at the limit on its length. It must be shorter.';
    case 'content-filter':
      return `The model refused to answer. ${excerpt(text)}`.trim();
    case 'tool-calls':
      return 'The reply calls a tool, and there is none. It must be the answer itself.';
    case 'error':
      return 'The reply ended in an error.';
    default:
      return text.trim() === '' ? 'The reply is empty.' : null;
  }
}

/** From the first fence to the last, since a string in the JSON may hold one too. */
function fencedIn(text: string): string | null {
  const [start, end] = [text.indexOf('```'), text.lastIndexOf('```')];
  return start === end ? null : text.slice(start, end).replace(/^`+(json[c5]?)?|`{1,3}$/gi, '');
}

function parse(text: string): Json | ReadFault {
  try {
    return json.parse(text);
  } catch (error) {
    if (error instanceof ReadFault) return error;
    throw error;
  }
}

function jsonIn(text: string): Json {
  const whole = parse(text);
  const fenced = whole instanceof ReadFault ? fencedIn(text) : null;
  const value = fenced === null ? whole : parse(fenced);
  if (value instanceof ReadFault) throw new UnusableOutput(`The reply must be one JSON value. ${value.message}`, text);
  return value;
}

export function readReply(reply: Reply, schema: JsonObject | undefined): Json {
  const fault = faultOf(reply);
  if (fault !== null) throw new UnusableOutput(fault, reply.text);
  if (!schema) return reply.text;
  const value = jsonIn(reply.text);
  const problems = schemaProblems(schema, value).map(({ message }) => message);
  if (problems.length > 0) throw new UnusableOutput(`The reply misses the schema. ${problems.join(' ')}`, value);
  return value;
}
