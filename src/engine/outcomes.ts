/** How the ends of steps add up: for the steps that need them, and for the run. */
import { invariant, type Group, type Step } from './run.js';
import type { Blame } from './state.js';

/** What stands against a step that has ended, if anything does. */
export function blameOf({ record }: Step): Blame | undefined {
  const { status } = record;
  return status === 'failed' || status === 'rejected' || status === 'cancelled' ? status : record.blame;
}

const gravity: Record<Blame, number> = { cancelled: 1, rejected: 2, failed: 3 };

/** Of two steps with the same blame, one that earned it is a better witness than one that was skipped for it. */
function weigh(step: Step): number {
  const blame = blameOf(step);
  return blame ? 2 * gravity[blame] + (step.record.status === 'skipped' ? 0 : 1) : 0;
}

function worstOf(steps: Step[]): Step | undefined {
  let worst: Step | undefined;
  for (const step of steps) if (weigh(step) > (worst ? weigh(worst) : 0)) worst = step;
  return worst;
}

/** The step that decides how a group ends; none if it completes. */
export function culpritOf(group: Group): Step | undefined {
  return worstOf(group.steps);
}

/** Like `a failed`, for the reason of a skip. A skipped step passes on the name of the step at fault. */
export function describeEnd(step: Step): string {
  const { status, skipReason } = step.record;
  if (status === 'skipped') return skipReason ?? `${step.id} was skipped`;
  return `${step.id} ${status === 'failed' ? 'failed' : `was ${status}`}`;
}

/** Why a step whose needs have ended is not to run, by its `run_if`. */
export function obstacleTo({ spec, scope }: Step): { reason: string; blame?: Blame } | undefined {
  if (spec.runIf === 'always' || spec.needs.length === 0) return undefined;
  const needs = spec.needs.map((name) => invariant(scope.steps.get(name), `step ${name}`));
  const unmet = needs.filter(({ record }) => record.status !== 'completed');
  const worst = worstOf(unmet);
  if (worst) return { reason: describeEnd(worst), blame: blameOf(worst) };
  const [first] = unmet;
  return first && (spec.runIf !== 'any' || unmet.length === needs.length) ? { reason: describeEnd(first) } : undefined;
}
