/** Asks the planner from outside a run. */
import { randomUUID } from 'node:crypto';
import type { Catalog } from '../catalog/index.js';
import type { CheckedPlan } from '../plan/compiled.js';
import { planWithRepairs } from '../protocol/repairs.js';
import { type Baseline, type Diagnostic, emptyContext } from '../protocol.js';
import { checkPlannerAnswer } from './planner-tools.js';
import { callPlanner } from './planner.js';
import type { QuestionOptions } from './question.js';

/** A checked plan for a goal, or why the planner gave none. Null if there is no planner. */
export async function writePlan(
  catalog: Catalog,
  goal: string,
  options: Pick<QuestionOptions, 'signal' | 'log'>,
): Promise<{ plan: CheckedPlan } | { reason: string; diagnostics: Diagnostic[] } | null> {
  const { planner } = catalog.config;
  if (!planner) return null;
  const context = { ...emptyContext('plan', 1), goal };
  const baseline: Baseline = {
    source: { goal },
    inputs: {},
    kept: [],
    locked: [],
    named: {},
    bound: true,
    window: null,
  };
  const conversation = randomUUID();
  const ending = await planWithRepairs<{ plan: CheckedPlan }>({
    ...planner,
    ask: (diagnostics, timeoutMs, tokensLeft) =>
      callPlanner(
        catalog,
        planner,
        { ...context, diagnostics },
        { ...options, timeoutMs, tokensLeft, conversation, key: randomUUID() },
      ),
    check(answer) {
      const { checked, diagnostics } = checkPlannerAnswer(catalog, answer, baseline);
      return Promise.resolve(checked ? { plan: checked } : { diagnostics });
    },
  });
  return 'passed' in ending ? ending.passed : ending;
}
