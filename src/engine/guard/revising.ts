/** What the guard must note before a revision changes the plan that it reads. */
import type { CompiledPlan } from '../../plan/compiled.js';
import type { Run, Step } from '../run/run.js';
import { hasInstances } from '../run/tree.js';
import { errorOf, resultOf } from '../steps/ledger.js';
import { hasStepEnded } from '../steps/record.js';
import { inputOf, listOf, type Tainted, taintOf, thePlanner, union } from './flow.js';
import { aimOfUndo, undoName } from './steering.js';

/** Its error or its output is in the report, as it is while the step waits to be tried again or ruled on. */
function hasOutcome({ record }: Step): boolean {
  return hasStepEnded(record) || (errorOf(record) ?? resultOf(record).output) !== undefined;
}

/** A step keeps its taint whatever becomes of it, since others may still hold what it gave. */
export function pinTaints(run: Run): void {
  const taints = new Map(Object.entries(run.state.taints ?? {}));
  const pin = (name: string, taint: Tainted): unknown => taint && taints.set(name, taint);
  for (const step of run.steps.values()) {
    const { record } = step;
    if (hasStepEnded(record)) pin(step.id, taintOf(run, step));
    if (record.ledger.undo?.fixed) pin(undoName(step), aimOfUndo(run, step));
    const list = record.inside?.items && hasInstances(step) ? listOf(run, step) : undefined;
    if (list && record.inside) record.inside.taint = list;
  }
  if (taints.size > 0) run.state.taints = Object.fromEntries(taints);
}

/** A planner or an outside agent is shown the inputs, the plan, and every result, error and feedback so far. */
function shownToPlanner(run: Run): Tainted {
  const { state, root } = run;
  const steps = [...run.steps.values()];
  return union([
    ...Object.keys(root.scope.inputs).map((name) => inputOf(run, root, name)),
    ...steps.map((step) => (hasOutcome(step) ? taintOf(run, step) : step.record.attempt.fed)),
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
