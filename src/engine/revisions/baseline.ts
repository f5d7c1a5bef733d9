/** What a revised plan is checked against. */
import type { Baseline } from '../../protocol.js';
import type { Group, Run, Step } from '../run/run.js';
import { someIn } from '../steps/outcomes.js';
import { statusOfStep } from '../steps/record.js';
import { isBusy, isDone } from '../steps/standing.js';
import { has, Rule } from '../versions/rules.js';

/** The most steps that the planner may add, in a round of a rolling plan. */
export function windowOf({ state }: Run): number | null {
  return state.replan && state.replan.reason !== 'failure' ? (state.plan.settings.rolling?.window ?? null) : null;
}

export function namedSources({ state }: Run): Baseline['named'] {
  return Object.fromEntries(Object.entries(state.plan.named).map(([name, { source }]) => [name, source]));
}

export function baselineFor(run: Run, machineWritten: boolean, redo: ReadonlySet<Step> = new Set()): Baseline {
  const { plan, inputs } = run.state;
  const window = windowOf(run);
  const stays = (step: Step): boolean => ['completed', 'rejected'].includes(statusOfStep(step.record)) || isBusy(step);
  const fixed = fixedIn(run.root, redo);
  const isByField = (step: Step): boolean => has(run, Rule.finishedWorkByField) && !isBusy(step);
  const finished = fixed.filter(isByField);
  return {
    source: plan.source,
    inputs,
    kept: run.root.steps.filter((step) => window !== null || someIn(step, stays)).map(({ id }) => id),
    locked: fixed.filter((step) => !isByField(step)).map(({ id, spec }) => [id, spec.digest]),
    ...(finished.length > 0 && { finished: finished.map(({ id, spec }) => [id, spec]) }),
    named: namedSources(run),
    bound: machineWritten,
    window,
  };
}

/** The steps that a revision may not change. */
function fixedIn(group: Group, redo: ReadonlySet<Step>): Step[] {
  return group.steps.flatMap((step) => {
    if (step.index !== undefined || step.spec.role || redo.has(step)) return [];
    if (isBusy(step) || isDone(step, redo)) return [step];
    return step.inner ? fixedIn(step.inner, redo) : [];
  });
}
