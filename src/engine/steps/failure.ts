/** What follows when a step will make no more attempts of its own. */
import type { StepError } from '../../protocol.js';
import { mayGoOn, stop, stopStep } from '../ending/early.js';
import { actionOf, openRequest } from '../requests/requests.js';
import { gateOf } from '../requests/tally.js';
import { wantReplan } from '../revisions/replan.js';
import type { Group, Run, Step } from '../run/run.js';
import { withAncestors } from '../run/tree.js';
import { errorOf, isInDoubt, resultOf, setError, markNeedsRuling } from './ledger.js';
import { effectOf, endStep } from './moves.js';
import { isExcused, markLost } from './outcomes.js';
import { isBusy, isDoomed } from './standing.js';
import { comesOfUnknown, passOver } from './unknown.js';

/**
 * Does what `on_failure` says, unless the step or one around it is optional or within `tolerate`. Once the run is
 * ending, a failure is recorded and triggers nothing.
 */
export function failStep(run: Run, step: Step, error: StepError): void {
  if (comesOfUnknown(run, step, error)) return passOver(run, step);
  const earlier = errorOf(step.record) ?? error;
  if (isInDoubt(step.record) && !step.record.attempt.mayRepeat)
    return escalate(run, step, 'in_doubt', { ...earlier, message: `${earlier.message} ${error.message}` });
  const line = withAncestors(step);
  const onFailure = line.find(({ spec }) => spec.onFailure)?.spec.onFailure ?? run.state.plan.settings.onFailure;
  const excusedAt = line.findIndex(isExcused);
  const triggered = excusedAt < 0 && run.state.phase === 'executing' ? onFailure : null;
  if (triggered === 'escalate') return escalate(run, step, 'failed', error);
  endStep(run, step, 'failed', error);
  (excusedAt < 0 ? line : line.slice(0, excusedAt + 1)).forEach(markLost);
  if (triggered === 'stop') stop(run, step.id, error);
  if (triggered === 'replan') wantReplan(run, step.id, error);
  if (onFailure === 'continue' || run.state.replan) return;
  // The run goes on with an excused step, and with an `always` one, but what the failure has doomed does not.
  const doomed = excusedAt < 0 ? line.filter(({ group }) => group.owner?.always) : line.slice(0, excusedAt);
  for (const { group } of doomed) stopGroup(run, group, `${step.id} failed`);
}

function stopGroup(run: Run, group: Group, reason: string): void {
  if (group.stopped) return;
  group.stopped = true;
  if (group.owner?.kind.children?.grows) group.owner.record.attempt.stopped = true;
  for (const step of group.steps) {
    if (!isDoomed(step) || isBusy(step)) continue;
    if (step.inner && step.record.phase.name === 'open') stopGroup(run, step.inner, reason);
    else stopStep(run, step, reason);
  }
}

/** Hands the step to a person, or fails it if the run is past asking. */
export function escalate(run: Run, step: Step, reason: string, { type, message }: StepError): void {
  const { record } = step;
  const error = { type, message };
  if (effectOf(run, step) === 'write') markNeedsRuling(record);
  if (!mayGoOn(run, step)) return endStep(run, step, 'failed', error);
  setError(record, error);
  const { call, quorums } = record.ledger;
  const { judgments, count = 0 } = record.attempt;
  const judgment = judgments?.at(-1);
  const context = {
    error,
    judgment: judgment ? { ...judgment } : null,
    attempts: count,
    output: resultOf(record).output ?? null,
    ...(call && count === 0 && { former_args: call.edited ?? call.args }),
  };
  // One approver can say what became of a write. A plan adds none to those whom the policy names.
  const ofPolicy = quorums?.filter((quorum) => quorum.reason === 'policy');
  const settlers = ofPolicy?.length ? ofPolicy : quorums;
  const gates = isInDoubt(record) ? settlers?.map((quorum) => gateOf(run, { ...quorum, count: 1 })) : undefined;
  openRequest(run, step, { kind: 'escalation', reason, message, action: actionOf(run, step), context, gates });
}
