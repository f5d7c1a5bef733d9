/** A dry run passes over what it may not do. Such a step counts as completed, and so does each that reads its output. */
import type { StepError } from '../../protocol.js';
import type { Run, Step } from '../run/run.js';
import { endStep, startStep } from './moves.js';
import type { Attempt } from './record.js';

export function passOver(run: Run, step: Step, what: Attempt['unknown'] = 'output'): void {
  const { owner } = step.group;
  run.state.hasUnknowns = true;
  step.record.attempt.unknown = what;
  if (owner && step.index !== undefined) owner.record.attempt.unknown = 'some outputs';
  startStep(run, step);
  endStep(run, step, 'completed');
}

export function isUnknown({ record }: Step): boolean {
  return record.attempt.unknown !== undefined;
}

/** It needs a step that may have been skipped, or is the undo of one. */
export function mayNotRun({ state }: Run, { spec, group, undoes }: Step): boolean {
  if (!state.hasUnknowns) return false;
  const before = undoes ? [undoes] : spec.needs.map((need) => group.scope.steps.get(need));
  return before.some((step) => step?.record.attempt.unknown === 'whether it runs');
}

/** Whether the error says no more than that the step has read an output that nobody knows. */
export function comesOfUnknown({ state }: Run, step: Step, error: StepError | null): boolean {
  if (!state.hasUnknowns) return false;
  return error?.type === 'dry_run' || (error?.type === 'goal_unmet' && step.inner?.steps.some(isUnknown) === true);
}
