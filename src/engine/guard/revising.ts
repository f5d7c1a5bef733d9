/** What the guard must note before a revision changes the plan that it reads. */
import type { CompiledPlan } from '../../plan/compiled.js';
import type { Run } from '../run/run.js';
import { hasInstances } from '../run/tree.js';
import { hasStepEnded } from '../steps/record.js';
import { inputOf, listOf, type Tainted, taintOf, thePlanner, union } from './flow.js';

/** A value keeps its taint, whatever becomes of the steps that it came from. */
export function pinTaints(run: Run): void {
  for (const step of run.steps.values()) {
    const { record } = step;
    const taint = hasStepEnded(record) ? taintOf(run, step) : undefined;
    if (taint) record.attempt.taint = taint;
    const list = record.inside?.items && hasInstances(step) ? listOf(run, step) : undefined;
    if (list && record.inside) record.inside.taint = list;
  }
}

/** A planner or an outside agent is shown the inputs, the plan, and every result, error and feedback so far. */
function shownToPlanner(run: Run): Tainted {
  const { state, root } = run;
  const steps = [...run.steps.values()];
  return union([
    ...Object.keys(root.scope.inputs).map((name) => inputOf(run, root, name)),
    ...steps.map((step) => (hasStepEnded(step.record) ? taintOf(run, step) : step.record.attempt.fed)),
    ...Object.values(state.written ?? {}),
  ]);
}

/** Notes the steps that one of them has added or changed in `next`, if it had been shown anything untrusted. */
export function noteWritten(run: Run, next: CompiledPlan): void {
  const { state } = run;
  const before = new Set(state.plan.root.steps.map(({ digest }) => digest));
  const written = next.steps.filter(({ digest }) => !before.has(digest));
  const shown = written.length > 0 ? shownToPlanner(run) : undefined;
  if (!shown) return;
  const taint = { ...shown, models: [thePlanner] };
  state.written = { ...state.written, ...Object.fromEntries(written.map(({ digest }) => [digest, taint])) };
}
