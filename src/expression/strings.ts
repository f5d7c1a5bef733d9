/** Python's string operations. Python counts code points where JavaScript counts UTF-16 units. */
import type { Budget } from './budget.js';
import { invalid } from './error.js';

const surrogate = /[\ud800-\udfff]/;
const spaces = new Set(
  '\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000',
);
const words = new RegExp(`[^${[...spaces].join('')}]+`, 'g');
/** The engine's search takes quadratic time at worst, which matters only for a long needle. */
const shortNeedle = 16;

function widthAt(text: string, offset: number): number {
  return (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
}

export function countPoints(text: string, budget: Budget): number {
  budget.read(text.length);
  if (!surrogate.test(text)) return text.length;
  let count = 0;
  for (let offset = 0; offset < text.length; offset += widthAt(text, offset)) count++;
  return count;
}

/** `count` is what `countPoints` gave for the text, which also paid for this. */
export function slicePoints(text: string, count: number, start: number, stop: number): string {
  if (count === text.length) return text.slice(start, stop);
  let from = 0;
  for (let point = 0; point < start; point++) from += widthAt(text, from);
  let to = from;
  for (let point = start; point < stop; point++) to += widthAt(text, to);
  return text.slice(from, to);
}

export function points(text: string, budget: Budget): string[] {
  budget.items(text.length);
  return Array.from(text);
}

export function compareText(a: string, b: string, budget: Budget): number {
  const shared = Math.min(a.length, b.length);
  let at = 0;
  while (at < shared && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  budget.read(at);
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** Gives a function from an offset to the next match at or after it, or -1. */
export function searcher(text: string, needle: string, budget: Budget): (from: number) => number {
  budget.read(text.length);
  if (needle.length <= shortNeedle || needle.length >= text.length) return (from) => text.indexOf(needle, from);
  budget.items(needle.length);
  // Knuth-Morris-Pratt: how much of the needle still matches after a mismatch.
  const fallback = new Int32Array(needle.length + 1);
  const advance = (matched: number, unit: number): number => {
    while (matched > 0 && needle.charCodeAt(matched) !== unit) matched = fallback[matched] ?? 0;
    return needle.charCodeAt(matched) === unit ? matched + 1 : 0;
  };
  for (let at = 1; at < needle.length; at++) fallback[at + 1] = advance(fallback[at] ?? 0, needle.charCodeAt(at));
  return (from) => {
    for (let at = from, matched = 0; at < text.length; at++) {
      matched = advance(matched, text.charCodeAt(at));
      if (matched === needle.length) return at + 1 - matched;
    }
    return -1;
  };
}

export function strip(text: string, characters: string | null, budget: Budget): string {
  const stripped = characters === null ? spaces : new Set(points(characters, budget));
  let start = 0;
  let end = text.length;
  budget.read(text.length);
  while (start < end && stripped.has(text.slice(start, start + widthAt(text, start)))) {
    budget.items(1);
    start += widthAt(text, start);
  }
  while (start < end && stripped.has(text.slice(end - widthAt(text, end - 2), end))) {
    budget.items(1);
    end -= widthAt(text, end - 2);
  }
  return text.slice(start, end);
}

/** A negative `most` means no bound, here and below. */
export function split(text: string, separator: string, most: number, budget: Budget): string[] {
  if (separator === '') throw invalid('split() cannot take an empty separator.', 'Write [c for c in text].');
  const find = searcher(text, separator, budget);
  const parts: string[] = [];
  let from = 0;
  for (let at = find(0); at >= 0 && parts.length !== most; at = find(from)) {
    budget.items(1);
    parts.push(text.slice(from, at));
    from = at + separator.length;
  }
  parts.push(text.slice(from));
  return parts;
}

export function splitWords(text: string, most: number, budget: Budget): string[] {
  budget.read(text.length);
  const parts: string[] = [];
  for (const found of text.matchAll(words)) {
    budget.items(1);
    if (parts.length === most) return [...parts, text.slice(found.index)];
    parts.push(found[0]);
  }
  return parts;
}

export function join(parts: string[], separator: string, budget: Budget): string {
  budget.items(parts.length);
  budget.write(parts.reduce((total, part) => total + part.length, separator.length * Math.max(parts.length - 1, 0)));
  return parts.join(separator);
}

export function replace(text: string, old: string, replacement: string, most: number, budget: Budget): string {
  if (old !== '') return join(split(text, old, most, budget), replacement, budget);
  const parts = ['', ...points(text, budget), ''];
  if (most >= 0 && most < parts.length) parts.push(parts.splice(most).join(''));
  return join(parts, replacement, budget);
}
