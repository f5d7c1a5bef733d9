import { holds } from '../expression/index.js';
import type { StepError } from '../protocol.js';
import { planNames, tryField } from './names.js';
import { log, type Run, type Scope } from './run.js';

/** Whether each of a plan's success criteria is met, and null for one that has no `check`. */
export function checkCriteria(run: Run, scope: Scope): (boolean | null)[] {
  return (scope.plan.goal?.success_criteria ?? []).map(({ description, check }) => {
    if (check === undefined) return null;
    const met = tryField('check', () => holds(check, planNames(run, scope)));
    if (!met.error) return met.value;
    log(run, { type: 'warning', step_id: null, message: `"${description}" counts as unmet. ${met.error.message}` });
    return false;
  });
}

export function unmetGoal({ plan }: Scope, met: (boolean | null)[]): StepError | null {
  const unmet = (plan.goal?.success_criteria ?? []).filter((_, at) => met[at] === false);
  if (unmet.length === 0) return null;
  return {
    type: 'goal_unmet',
    message: `The goal is not met: ${unmet.map(({ description }) => description).join('; ')}`,
  };
}
