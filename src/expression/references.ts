/** What the expressions of a step read. */
import type { Action, CompiledStep, Goal } from '../plan/compiled.js';
import { analyseExpression, analyseTemplate, type Reference } from './analysis.js';
import { hasExpression } from './template.js';

export function inTemplates(value: unknown): Reference[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(inTemplates);
  if (typeof value !== 'string' || !hasExpression(value)) return [];
  return analyseTemplate(value).expressions.flatMap(({ references }) => references);
}

function inExpression(text: string | undefined): Reference[] {
  return text === undefined ? [] : analyseExpression(text).references;
}

/** A criterion's `check` is no template, and reads the sub-plan that is yet to be written. */
function inGoal({ description, constraints, success_criteria: criteria }: Goal): Reference[] {
  return inTemplates([description, constraints, criteria.map((criterion) => criterion.description)]);
}

/** An inline plan has inputs of its own. Code, a schema and a name hold no expressions. */
export function inAction(action: Action): Reference[] {
  if ('goal' in action) return inGoal(action.goal);
  const { inline, source, schema, model, tool, name, plans, ...words }: Record<string, unknown> = action;
  return inTemplates(words);
}

export function inList({ forEach }: CompiledStep): Reference[] {
  return typeof forEach?.list === 'string' ? inExpression(forEach.list) : inTemplates(forEach?.list);
}

/** All that a step reads but for its `args`. */
export function besideArgs(spec: CompiledStep): Reference[] {
  const { action, when, approval, until, repeat, lock, judge, undo } = spec;
  const rules = judge?.rules ?? [];
  const expressions = [when, approval?.when, until?.when, repeat?.until, ...rules.map((rule) => rule.when)];
  const templates = [lock, approval?.message, undo?.args, rules.map(({ feedback }) => feedback)];
  return [...expressions.flatMap(inExpression), ...inList(spec), ...inAction(action), ...inTemplates(templates)];
}
