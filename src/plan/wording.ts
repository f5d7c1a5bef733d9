/** Phrases that the messages of several checks share. */
import { didYouMean } from '../expression/nearest.js';
import { limits } from '../limits.js';
import { shorten } from '../protocol/safe-text.js';

const typeNames = new Map([
  ['string', 'text'],
  ['number', 'a number'],
  ['int', 'a whole number'],
  ['integer', 'a whole number'],
  ['boolean', 'true or false'],
  ['array', 'a list'],
  ['tuple', 'a list'],
  ['object', 'an object'],
  ['record', 'an object'],
]);

export function typeName(type: string): string {
  return typeNames.get(type) ?? type;
}

export function quote(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(shorten(value)) : shorten(JSON.stringify(value));
}

export function describeValue(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (value === undefined) return 'nothing';
  return typeof value === 'object' && value !== null ? 'an object' : quote(value);
}

/** Gives `a, b or c`. */
export function listOf(items: Iterable<string>, conjunction: 'and' | 'or'): string {
  const all = [...new Set(items)];
  const last = all.pop() ?? '';
  return all.length === 0 ? last : `${all.join(', ')} ${conjunction} ${last}`;
}

/** The nearest name, else all of them if they are few. */
export function nameHint(name: string, candidates: readonly string[]): string | undefined {
  const few = candidates.length > 0 && candidates.length <= limits.namesInMessage;
  return didYouMean(name, candidates) ?? (few ? `Expected ${listOf(candidates.map(quote), 'or')}.` : undefined);
}
