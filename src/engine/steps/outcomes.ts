/** How the ends of steps add up: for the steps that need them, for their parent, and for the run. */
import type { CompiledStep } from '../../plan/compiled.js';
import { invariant, type Group, type Step } from '../run/run.js';
import { isInDoubt } from './ledger.js';
import type { Blame } from './phase.js';
import { hasCompleted, isSuperseded, skipReasonOf, statusOfStep } from './record.js';

/** What stands against a step that has ended, if anything does. */
export function blameOf({ record: { phase } }: Step): Blame | undefined {
  if (phase.name !== 'ended' || phase.status === 'completed') return undefined;
  return phase.status === 'skipped' ? phase.blame : phase.status;
}

export function tolerates({ forEach }: CompiledStep, lost: number, instances: number): boolean {
  const tolerate = forEach?.tolerate;
  if (!tolerate) return false;
  return 'count' in tolerate ? lost <= tolerate.count : 100 * lost <= tolerate.percent * instances;
}

function hasTolerance({ spec, group }: Step): boolean {
  return tolerates(group.owner?.spec ?? spec, group.lost + 1, group.steps.length);
}

/** Counts an instance that has failed or was rejected, or is bound to, against its step's `tolerate`. Once. */
export function markLost(step: Step): void {
  if (step.index === undefined || step.record.attempt.loss) return;
  step.record.attempt.loss = hasTolerance(step) ? 'tolerated' : 'counted';
  step.group.lost++;
}

/** Whether the step's failure or rejection does not count, or would not if it came now. */
export function isExcused(step: Step): boolean {
  const { spec, record, index } = step;
  const { fatal, loss } = record.attempt;
  if (fatal) return false;
  if (spec.optional) return true;
  return index !== undefined && (loss ? loss === 'tolerated' : hasTolerance(step));
}

const gravity: Record<Blame, number> = { cancelled: 1, rejected: 2, failed: 3 };

/** Of two steps with the same blame, one that earned it is a better witness than one that was skipped for it. */
function weigh(step: Step): number {
  const blame = blameOf(step);
  return blame ? 2 * gravity[blame] + (statusOfStep(step.record) === 'skipped' ? 0 : 1) : 0;
}

function worstOf(steps: Step[]): Step | undefined {
  let worst: Step | undefined;
  for (const step of steps) if (weigh(step) > (worst ? weigh(worst) : 0)) worst = step;
  return worst;
}

/** Work that the run's own end cut short is never excused, so that a resume comes back to it. */
function counts(step: Step): boolean {
  const blame = isSuperseded(step.record) ? undefined : blameOf(step);
  return blame === 'cancelled' || (blame !== undefined && !isExcused(step));
}

/** The step that decides how a group ends; none if it completes. */
export function culpritOf(group: Group): Step | undefined {
  return worstOf(group.steps.filter(counts));
}

/** Like `a failed`, for the reason of a skip. A skipped step passes on the name of the step at fault. */
export function describeEnd({ id, record, spec }: Step): string {
  const [status, reason] = [statusOfStep(record), skipReasonOf(record)];
  if (reason === null) return `${id} ${status === 'failed' ? 'failed' : `was ${status}`}`;
  return spec.when !== undefined && reason === whenIsFalse(spec.when) ? `${id} was skipped by its \`when\`` : reason;
}

export function whenIsFalse(when: string): string {
  return `\`when\` is false: ${when.slice(0, 200)}`;
}

/** Why a step whose needs have ended is not to run, by its `run_if`. */
export function obstacleTo({ spec, group }: Step): { reason: string; blame?: Blame } | undefined {
  if (spec.runIf === 'always' || spec.runIf === 'after' || spec.needs.length === 0) return undefined;
  const needs = spec.needs.map((name) => invariant(group.scope.steps.get(name), `step ${name}`));
  const unmet = needs.filter(({ record }) => !hasCompleted(record) && !isSuperseded(record));
  const any = spec.runIf === 'any';
  const blocking = any
    ? unmet.filter(counts)
    : unmet.filter((need) => statusOfStep(need.record) !== 'failed' || !isExcused(need));
  const worst = worstOf(blocking);
  if (worst) return { reason: describeEnd(worst), blame: blameOf(worst) };
  if (!any) return blocking[0] && { reason: describeEnd(blocking[0]) };
  // With no need completed, work is left undone only if a need went wrong.
  const witness = unmet.length === needs.length ? (worstOf(unmet) ?? unmet[0]) : undefined;
  return (
    witness && { reason: `none of its needs completed: ${describeEnd(witness).slice(-300)}`, blame: blameOf(witness) }
  );
}

/** Whether something is so of a step, or of any step inside it. */
export function someIn(step: Step, isSo: (step: Step) => boolean): boolean {
  return isSo(step) || (step.inner?.steps.some((child) => someIn(child, isSo)) ?? false);
}

/** The step itself, or one inside it that still counts, if its write is in doubt. */
export function doubtIn(step: Step): Step | undefined {
  if (isInDoubt(step.record)) return step;
  for (const child of step.inner?.steps ?? []) {
    const doubted = isSuperseded(child.record) ? undefined : doubtIn(child);
    if (doubted) return doubted;
  }
  return undefined;
}
