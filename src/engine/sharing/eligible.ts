/** Which calls may share an activity, and which of those may be made before their step has begun. */
import { limits } from '../../limits/versioned.js';
import { own } from '../../protocol.js';
import { throttlesOf } from '../calls/turns.js';
import { isHalted } from '../ending/early.js';
import { watchesRead } from '../guard/steering.js';
import { mayBeGated } from '../requests/gate.js';
import { hasCommonRules, type Run, type Step, stepAt } from '../run/run.js';
import type { Job } from '../run/state.js';
import { sequenceAround } from '../run/tree.js';
import { isInDoubt } from '../steps/ledger.js';
import { effectOf, toolOf } from '../steps/moves.js';
import { isQuick } from './pace.js';

/** The first call of a step that only reads, on which no person, rule or other run has a say. */
export function isPlainRead(run: Run, step: Step): boolean {
  const { spec, kind, record, undoes } = step;
  const { attempt, ledger } = record;
  const facts = own(run.state.environment.tools, toolOf(spec) ?? '');
  // A step's `effect` is only its author's word.
  if (!kind.call || facts?.effect !== 'read' || effectOf(run, step) !== 'read') return false;
  const isFirst = (attempt.count ?? ledger.call) === undefined && ledger.effect.state === 'none';
  const isJudged = spec.judge !== undefined || hasCommonRules(run);
  const isSpecial = (spec.lock ?? spec.until ?? spec.role ?? spec.forEach?.batch ?? undoes) !== undefined;
  if (!isFirst || isJudged || isSpecial || throttlesOf(run, step)) return false;
  return !attempt.approved && !watchesRead(run, facts.targets) && !mayBeGated(run, step);
}

export function mayShare(run: Run, step: Step): boolean {
  const tool = toolOf(step.spec);
  return tool !== null && isQuick(run, tool) && isPlainRead(run, step);
}

export function mayGoAhead(run: Run, step: Step): boolean {
  const isUntouched = step.record.attempt.args === undefined && !run.reserved.has(step.id);
  return isUntouched && !sequenceAround(step) && mayShare(run, step);
}

export function isGoingOn(run: Run): boolean {
  return !isHalted(run) && run.state.ending === undefined && run.state.phase === 'executing';
}

/** Whether nothing is in sight that would change the order of the next steps, or have their results dropped. */
export function isWayClear(run: Run): boolean {
  const isWriting = (job: Job): boolean =>
    job.kind === 'calls' && job.steps.slice(0, 1).some((id) => effectOf(run, stepAt(run, id)) !== 'read');
  const hasMovesLeft = run.closing.length > 0 || (run.ready.peek() ?? run.following.peek()) !== undefined;
  const hasQuestion = run.formerWrites.size > 0 || run.doubted.some(({ record }) => isInDoubt(record));
  const hasRoom = run.tally.bytes < limits.runValueBytes - 2 * limits.batchBytes;
  return isGoingOn(run) && !hasMovesLeft && !hasQuestion && hasRoom && ![...run.jobs.values()].some(isWriting);
}
