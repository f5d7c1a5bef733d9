/** Reads the calls that a model chose. What is wrong with one is worded for the model, which is told as its result. */
import { limits } from '../../limits.js';
import { argumentProblems } from '../../plan/json-schema.js';
import { nameHint, quote } from '../../plan/wording.js';
import { isLongInteger } from '../../protocol/exact-json.js';
import { shorten } from '../../protocol/safe-text.js';
import { type ChosenCall, isJsonObject, type JsonObject } from '../../protocol.js';
import { sha256 } from '../../storage/layout.js';
import type { Conversations } from '../../tools/tool.js';
import { parseJson } from '../find-json.js';
import { excerpt, longIntegerNote, type RawCall } from '../reply.js';
import type { Offered } from './offer.js';
import { looksSecret } from './segments.js';

/** Anthropic bounds the characters of an id, and OpenAI its length. */
const portableId = /^[\w-]{1,40}$/;

/** Mistral takes only ids of nine letters and digits. */
const madeIdCharacters = 9;

/** The provider's own id, if every provider takes it and it is not among `used`, to which it is added. */
export function uniqueId(given: string, used: Set<string>, mask: Conversations['mask']): string {
  let id = given;
  for (let tries = 0; !portableId.test(id) || used.has(id) || looksSecret(id, tries, mask); tries++)
    id = sha256(`${used.size} ${id}`).slice(0, madeIdCharacters);
  used.add(id);
  return id;
}

function argumentsIn(input: string): { args: JsonObject; problem?: string } {
  // Some servers send nothing for a call that has no arguments.
  if (input.trim() === '') return { args: {} };
  const found = parseJson(input);
  if ('value' in found && isJsonObject(found.value)) return { args: found.value };
  const fault = 'fault' in found ? `are not valid JSON. ${found.fault}` : 'must be one JSON object.';
  return { args: {}, problem: `The arguments ${fault} They were: ${excerpt(input)}` };
}

function missOf(schema: JsonObject, args: JsonObject, input: string): string | undefined {
  const problems = argumentProblems(schema, args, []).flatMap(({ message, hint }) => [message, hint ?? []].flat());
  if (problems.length === 0) return undefined;
  if (input.match(/\d+/g)?.some(isLongInteger)) problems.push(longIntegerNote);
  return `The arguments miss the schema. ${excerpt(problems.join(' '))}`;
}

export function readCall({ name, input }: RawCall, id: string, offer: Map<string, Offered>): ChosenCall {
  const { args, problem } = argumentsIn(input);
  const offered = offer.get(name);
  if (!offered) {
    const hint = nameHint(name, [...offer.keys()]) ?? 'Call only the tools that you were given.';
    const fault = { type: 'unknown_tool', message: `No tool is named ${quote(name)}. ${hint}` };
    return { tool: shorten(name, limits.models.madeUpNameCharacters), id, args, fault };
  }
  const message = problem ?? missOf(offered.schema, args, input);
  return { ...offered.callee, id, args, ...(message && { fault: { type: 'invalid_args', message } }) };
}
