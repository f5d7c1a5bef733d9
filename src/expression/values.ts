/** What Python makes of a JSON value: its type, truth, items, equality and order. */
import { isJsonObject, own, type Json, type JsonObject } from '../protocol.js';
import { deeper, type Budget } from './budget.js';
import { invalid } from './error.js';
import { compareText, points } from './strings.js';

export const typeNames = ['dict', 'list', 'str', 'int', 'float', 'bool'];

export function typeOf(value: Json): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'int' : 'float';
  if (typeof value === 'string') return 'str';
  return Array.isArray(value) ? 'list' : 'dict';
}

export function isInstance(value: Json, type: string): boolean {
  return typeOf(value) === type || (type === 'int' && typeof value === 'boolean');
}

export function isNumeric(value: Json): value is number | boolean {
  return typeof value === 'number' || typeof value === 'boolean';
}

export function wrongType(what: string, wanted: string, value: Json): Error {
  return invalid(`${what} needs ${wanted}, not ${typeOf(value)}.`);
}

export function asNumber(value: Json, what: string): number {
  if (!isNumeric(value)) throw wrongType(what, 'a number', value);
  return Number(value);
}

export function asInteger(value: Json, what: string): number {
  if (!isInstance(value, 'int')) throw wrongType(what, 'an int', value);
  return Number(value);
}

export function asText(value: Json, what: string): string {
  if (typeof value !== 'string') throw wrongType(what, 'a str', value);
  return value;
}

/** Looking a key up hashes it, so it costs its length. */
export function asKey(value: Json, budget: Budget): string | undefined {
  if (typeof value === 'object' && value !== null) throw wrongType('A dict key', 'a str', value);
  if (typeof value !== 'string') return undefined;
  budget.read(value.length);
  return value;
}

export function keysOf(dict: JsonObject, budget: Budget): string[] {
  const keys = Object.keys(dict);
  budget.items(keys.length);
  return keys;
}

export function entriesOf(dict: JsonObject, budget: Budget): [string, Json][] {
  return keysOf(dict, budget).map((key) => [key, dict[key] ?? null]);
}

/** The caller pays for walking the result, and must not change it. */
export function itemsOf(value: Json, what: string, budget: Budget): Json[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return points(value, budget);
  if (isJsonObject(value)) return keysOf(value, budget);
  throw wrongType(what, 'a list, dict or str', value);
}

export function truthy(value: Json, budget: Budget): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isJsonObject(value) ? keysOf(value, budget).length > 0 : Boolean(value);
}

export function equal(a: Json, b: Json | undefined, budget: Budget, depth = 0): boolean {
  budget.items(1);
  if (typeof a === 'string' && typeof b === 'string' && a.length === b.length) budget.read(a.length);
  if (a === b) return true;
  if (b === undefined) return false;
  if (isNumeric(a) && isNumeric(b)) return Number(a) === Number(b);
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, at) => equal(item, b[at], budget, deeper(depth)));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const entries = entriesOf(a, budget);
  if (entries.length !== keysOf(b, budget).length) return false;
  return entries.every(([key, item]) => equal(item, own(b, key), budget, deeper(depth)));
}

/** Negative if `a` comes first, zero for a tie. */
export function compare(a: Json, b: Json, budget: Budget, depth = 0): number {
  budget.items(1);
  if (isNumeric(a) && isNumeric(b)) return Number(a) - Number(b);
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b, budget);
  if (!Array.isArray(a) || !Array.isArray(b)) throw invalid(`Cannot order ${typeOf(a)} and ${typeOf(b)}.`);
  for (const [at, item] of a.entries()) {
    const other = b[at];
    if (other === undefined) break;
    if (!equal(item, other, budget, depth)) return compare(item, other, budget, deeper(depth));
  }
  return a.length - b.length;
}
