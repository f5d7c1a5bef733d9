import { holds } from '../expression/index.js';
import type { Json, StepError } from '../protocol.js';
import { planNames, tryField } from './names.js';
import { log, type Run, type Scope } from './run.js';
import type { Goal } from '../plan/compiled.js';

/** Whether each of a plan's success criteria is met, and null for one that has no `check`. */
export function checkCriteria(run: Run, scope: Scope, output: Json): (boolean | null)[] {
  return (scope.plan.goal?.success_criteria ?? []).map(({ description, check }) => {
    if (check === undefined) return null;
    const met = tryField('check', () => holds(check, { ...planNames(run, scope), output }));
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

/** A goal as rules, judges and planners see it: its text, unless it has more to it. */
export function describeGoal(goal: Goal | null): Json {
  if (!goal) return null;
  return goal.success_criteria.length + goal.constraints.length > 0 ? { ...goal } : goal.description;
}
