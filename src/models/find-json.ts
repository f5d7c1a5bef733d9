/** Finds the one JSON value of an answer that may have prose around it. */
import { isDeepStrictEqual } from 'node:util';
import { json } from '../plan/read/json.js';
import { ReadFault } from '../plan/read/syntax.js';
import { quoteLongIntegers } from '../protocol/exact-json.js';
import type { Json } from '../protocol.js';

/** `rivals` are the values of an answer that holds several. */
export type Found = { value: Json } | { fault: string; rivals?: Json[] };

export interface Sought {
  /** The bracket that the value starts with, if that is known. */
  bracket?: '{' | '[';
  /** Whether a value could be the answer. It only ever shows that there are two, and never picks one. */
  fits: (value: Json) => boolean;
}

export function parseJson(text: string): Found {
  try {
    return { value: json.parse(quoteLongIntegers(text), []) };
  } catch (error) {
    if (error instanceof ReadFault) return { fault: error.message };
    throw error;
  }
}

/** From the first fence to the last, since a string in the JSON may hold one too. */
function splitAtFences(text: string): { inside: string; outside: string } | null {
  const [start, end] = [text.indexOf('```'), text.lastIndexOf('```')];
  if (start === end) return null;
  const inside = text.slice(start, end).replace(/^`+(json[c5]?)?|`{1,3}$/gi, '');
  return { inside, outside: text.slice(0, start) + text.slice(end) };
}

function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') inString = !inString;
    else if (inString) at += Number(character === '\\');
    else if ('{['.includes(character)) depth++;
    else if ('}]'.includes(character) && --depth === 0) return at + 1;
  }
  return text.length;
}

/** What starts like an object or a list, broken ones too, so that a part of one never passes for the whole. */
function bracketedIn(text: string): string[] {
  const starts = /\{\s*(["'}/]|\w+\s*:)|\[\s*([[{"'\]\d-]|true|false|null)/g;
  const parts: string[] = [];
  for (let start = starts.exec(text); start; start = starts.exec(text)) {
    starts.lastIndex = endOfBrackets(text, start.index);
    parts.push(text.slice(start.index, starts.lastIndex));
  }
  return parts;
}

function valuesIn(text: string, { bracket }: Sought): Found[] {
  return bracketedIn(text)
    .filter((part) => part.startsWith(bracket ?? ''))
    .map(parseJson);
}

function theOnly(first: Found, others: Found[]): Found {
  if (others.every((other) => isDeepStrictEqual(other, first))) return first;
  const rivals = [first, ...others].flatMap((one) => ('value' in one ? [one.value] : []));
  return { fault: 'It holds several, and any of them could be a draft.', rivals };
}

export function findJson(text: string, sought: Sought): Found {
  const whole = parseJson(text);
  if ('value' in whole) return whole;
  const fences = splitAtFences(text);
  const fenced = fences && parseJson(fences.inside);
  if (fences && fenced && 'value' in fenced) {
    const rivals = valuesIn(fences.outside, sought).filter((one) => 'value' in one && sought.fits(one.value));
    return theOnly(fenced, rivals);
  }
  const [first, ...others] = valuesIn(text, sought);
  return first ? theOnly(first, others) : (fenced ?? whole);
}
