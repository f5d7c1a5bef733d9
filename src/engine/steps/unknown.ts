/** A dry run passes over what it may not do. Such a step counts as completed, and so does each that reads its output. */
import type { StepError } from '../../protocol.js';
import type { Run, Step } from '../run/run.js';
import { endStep, startStep } from './moves.js';

export function passOver(run: Run, step: Step): void {
  const { owner } = step.group;
  run.state.hasUnknowns = step.record.attempt.unknown = true;
  if (owner && step.index !== undefined) owner.record.attempt.unknown = true;
  startStep(run, step);
  endStep(run, step, 'completed');
}

export function isUnknown({ record }: Step): boolean {
  return record.attempt.unknown === true;
}

/** Whether the error says no more than that the step has read an output that nobody knows. */
export function comesOfUnknown({ state }: Run, step: Step, error: StepError | null): boolean {
  if (!state.hasUnknowns) return false;
  return error?.type === 'dry_run' || (error?.type === 'goal_unmet' && step.inner?.steps.some(isUnknown) === true);
}
