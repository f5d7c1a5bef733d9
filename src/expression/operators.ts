import { isJsonObject, type Json } from '../protocol.js';
import type { Budget } from './budget.js';
import { invalid } from './error.js';
import { exactInteger, finite, floorDivide, modulo, power } from './numbers.js';
import { searcher } from './strings.js';
import { asInteger, asKey, asText, compare, equal, isNumeric, typeOf, wrongType } from './values.js';

export type Arithmetic = '+' | '-' | '*' | '/' | '//' | '%' | '**';
export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in' | 'is' | 'is not';

const numeric: Record<Arithmetic, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '//': floorDivide,
  '%': modulo,
  '**': power,
};

export function calculate(operator: Arithmetic, a: Json, b: Json, budget: Budget): Json {
  if (isNumeric(a) && isNumeric(b)) return calculateNumbers(operator, Number(a), Number(b));
  if (operator === '+' && typeof a === 'string' && typeof b === 'string') {
    budget.write(a.length + b.length);
    return a + b;
  }
  if (operator === '+' && Array.isArray(a) && Array.isArray(b)) {
    budget.items(a.length + b.length);
    return a.concat(b);
  }
  if (operator === '*' && isSequence(a)) return repeat(a, b, budget);
  if (operator === '*' && isSequence(b)) return repeat(b, a, budget);
  const hint = typeof a === 'string' || typeof b === 'string' ? 'Convert with str(), int() or float().' : null;
  throw invalid(`Cannot apply "${operator}" to ${typeOf(a)} and ${typeOf(b)}.`, hint);
}

function calculateNumbers(operator: Arithmetic, a: number, b: number): number {
  if (b === 0 && ['/', '//', '%'].includes(operator)) throw invalid('Division by zero.');
  const result = finite(numeric[operator](a, b));
  const isIntegral = Number.isSafeInteger(a) && Number.isSafeInteger(b) && Number.isInteger(result);
  return isIntegral ? exactInteger(result) : result;
}

export function isSequence(value: unknown): value is string | Json[] {
  return typeof value === 'string' || Array.isArray(value);
}

function repeat(sequence: string | Json[], count: Json, budget: Budget): Json {
  const times = Math.max(asInteger(count, 'Repeating with "*"'), 0);
  const length = sequence.length * times;
  if (typeof sequence === 'string') {
    budget.write(length);
    return sequence.repeat(times);
  }
  budget.items(length);
  return Array.from({ length }, (_, at) => sequence[at % sequence.length] ?? null);
}

export const comparisons: Record<Comparison, (a: Json, b: Json, budget: Budget) => boolean> = {
  '==': (a, b, budget) => equal(a, b, budget),
  '!=': (a, b, budget) => !equal(a, b, budget),
  '<': (a, b, budget) => compare(a, b, budget) < 0,
  '<=': (a, b, budget) => compare(a, b, budget) <= 0,
  '>': (a, b, budget) => compare(a, b, budget) > 0,
  '>=': (a, b, budget) => compare(a, b, budget) >= 0,
  in: (a, b, budget) => contains(b, a, budget),
  'not in': (a, b, budget) => !contains(b, a, budget),
  is: (a, b) => a === b,
  'is not': (a, b) => a !== b,
};

function contains(whole: Json, part: Json, budget: Budget): boolean {
  if (typeof whole === 'string') return searcher(whole, asText(part, 'Searching a str with "in"'), budget)(0) >= 0;
  if (Array.isArray(whole)) return whole.some((item) => equal(item, part, budget));
  if (!isJsonObject(whole)) throw wrongType('"in"', 'a list, dict or str', whole);
  const key = asKey(part, budget);
  return key !== undefined && Object.hasOwn(whole, key);
}
