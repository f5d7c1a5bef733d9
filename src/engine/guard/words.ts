/** Whether a value stands in a text, as a whole word or a run of them. */
import { isJsonObject, type Json } from '../../protocol.js';

/** Spaces, quotes, brackets and commas. */
const wordEnd = /[\s,"'`<>\p{Pi}\p{Pf}\p{Ps}\p{Pe}]/u;
const closingPunctuation = /[.:;!?]/;

function isBreak(character: string): boolean {
  return character === '' || wordEnd.test(character);
}

function standsIn(text: string, words: string): boolean {
  const last = words.slice(-1);
  if (words.trim() !== words || words.split('').every(isBreak) || closingPunctuation.test(last)) return false;
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    let end = at + words.length;
    while (closingPunctuation.test(text.charAt(end))) end++;
    if (isBreak(text.charAt(at - 1)) && isBreak(text.charAt(end))) return true;
  }
  return false;
}

/** The texts in a value: a list's item by item, and an object's by key and by value. Null has none. */
export function textsIn(value: Json | undefined): string[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (isJsonObject(value)) return Object.entries(value).flatMap(([key, inner]) => [key, ...textsIn(inner)]);
  return [String(value)];
}

export function standsAmong(texts: string[], value: Json | undefined): boolean {
  return textsIn(value).every((words) => texts.some((text) => standsIn(text, words)));
}
