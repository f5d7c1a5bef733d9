/** Compiles the values that plans, steps and kinds of step share. */
import { parseDuration } from '../expression/index.js';
import type { Goal } from './compiled.js';
import type { Plan } from './schema.js';

/** Drops the keys whose value is undefined. */
export function defined<T extends object>(object: T): T {
  const kept: Partial<T> = {};
  for (const key in object) if (object[key] !== undefined) kept[key] = object[key];
  // Only optional keys can be undefined, so the type still holds.
  return kept as T;
}

export function ifGiven<T, U>(value: T | undefined, convert: (value: T) => U): U | undefined {
  return value === undefined ? undefined : convert(value);
}

export function milliseconds(duration: string | number): number {
  const ms = parseDuration(duration);
  if (ms === undefined) throw new Error(`The schema let the duration ${String(duration)} pass.`);
  return ms;
}

export function goalOf(goal: NonNullable<Plan['goal']>): Goal {
  if (typeof goal === 'string') return goalOf({ description: goal });
  const criteria = (goal.success_criteria ?? []).map(({ description, check }) =>
    defined({ description, check: ifGiven(check, String) }),
  );
  return { description: goal.description, success_criteria: criteria, constraints: goal.constraints ?? [] };
}
