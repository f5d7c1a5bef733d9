/** Asks the planner from outside a run. */
import { randomUUID } from 'node:crypto';
import type { CheckedPlan } from '../plan/compiled.js';
import { checkAnswer } from '../plan/revision.js';
import { planWithRepairs } from '../protocol/repairs.js';
import { type Basis, type Diagnostic, emptyContext, type Json } from '../protocol.js';
import type { AskRuntime } from './planning.js';
import type { Catalog } from './index.js';

/** The tools that a plan may call, as a planner is told of them. */
export function plannerTools(catalog: Catalog): Record<'name' | 'description' | 'effect' | 'input' | 'output', Json>[] {
  return [...catalog.tools.values()]
    .filter(({ name }) => name !== catalog.config.planner?.tool && !catalog.denies(name))
    .map(({ name, description, effect, inputSchema: input, outputSchema: output = null }) => ({
      name,
      description,
      effect,
      input,
      output,
    }));
}

/** A checked plan for a goal, or why the planner gave none. Null if there is no planner. */
export async function writePlan(
  catalog: Catalog,
  goal: string,
  runtime: Pick<AskRuntime, 'signal' | 'log'>,
): Promise<{ plan: CheckedPlan } | { reason: string; diagnostics: Diagnostic[] } | null> {
  const { planner, config } = catalog;
  if (!planner || !config.planner) return null;
  const context = { ...emptyContext('plan', 1), goal, tools: plannerTools(catalog) };
  const basis: Basis = { source: { goal }, inputs: {}, kept: [], locked: [], named: {}, bound: true, window: null };
  const asker = randomUUID();
  const ending = await planWithRepairs<{ plan: CheckedPlan }>({
    ...config.planner,
    ask: (diagnostics, timeoutMs) =>
      planner({ ...context, diagnostics }, { ...runtime, timeoutMs, asker, key: randomUUID() }),
    check(answer) {
      const { checked, diagnostics } = checkAnswer(answer, basis, catalog.checkContext);
      return Promise.resolve(checked ? { plan: checked } : { diagnostics });
    },
  });
  return 'passed' in ending ? ending.passed : ending;
}
