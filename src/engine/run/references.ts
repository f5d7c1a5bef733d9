/** What the expressions of a step read. */
import { analyseExpression, analyseTemplate, hasExpression, type Reference } from '../../expression/index.js';
import type { Action, CompiledStep } from '../../plan/compiled.js';

export function inTemplates(value: unknown): Reference[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(inTemplates);
  if (typeof value !== 'string' || !hasExpression(value)) return [];
  return analyseTemplate(value).expressions.flatMap(({ references }) => references);
}

export function inExpression(text: string | undefined): Reference[] {
  return text === undefined ? [] : analyseExpression(text).references;
}

/** An inline plan has inputs of its own. Code, a schema and a name hold no expressions. */
export function inAction(action: Action): Reference[] {
  const { inline, source, schema, model, tool, name, plans, ...words }: Record<string, unknown> = action;
  return inTemplates(words);
}

export function inList({ forEach }: CompiledStep): Reference[] {
  return typeof forEach?.list === 'string' ? inExpression(forEach.list) : inTemplates(forEach?.list);
}
