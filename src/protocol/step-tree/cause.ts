/** Finds the step that a run failed for. A step that ends as its child did takes that child's error, which leads to it. */
import type { StepError } from '../report.js';
import { hasGoneWrong } from './agents.js';
import { encloses, findIn, type Identified, type TreeSource } from './source.js';

type Outcome = { error: StepError | null; isRejected: boolean };

function standsWrong<Step extends Identified>(source: TreeSource<Step>, step: Step): boolean {
  return hasGoneWrong(source.status(step)) && !source.isSuperseded(step);
}

function culpritAmong<Step extends Identified>(
  source: TreeSource<Step>,
  steps: Step[],
  { error, isRejected }: Outcome,
): Step | undefined {
  const suspects = steps.filter((step) => standsWrong(source, step) && !source.isExcused(step));
  const named = error?.message.split(': ', 1)[0] ?? '';
  return (
    suspects.find((step) => step.id === named || encloses(step, named)) ??
    suspects.find((step) => error !== null && source.report(step).error?.message === error.message) ??
    suspects.find((step) => isRejected && source.status(step) === 'rejected')
  );
}

function deepestIn<Step extends Identified>(source: TreeSource<Step>, step: Step): Step {
  const { error, status } = source.report(step);
  const child = culpritAmong(source, source.inside(step) ?? [], { error, isRejected: status === 'rejected' });
  return child ? deepestIn(source, child) : step;
}

export function causeOf<Step extends Identified>(source: TreeSource<Step>): string | null {
  const { steps, error, stoppedAt } = source;
  if (error === null) return null;
  const step =
    stoppedAt === null
      ? culpritAmong(source, steps, { error, isRejected: error.type === 'rejected' })
      : findIn(source, stoppedAt);
  return step && standsWrong(source, step) ? deepestIn(source, step).id : null;
}
