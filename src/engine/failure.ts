/** What follows when a step will make no more attempts of its own. */
import type { StepError } from '../protocol.js';
import { mayGoOn, stop, stopStep } from './ending.js';
import { isBusy, isExcused, markLost } from './outcomes.js';
import { actionOf } from './preview.js';
import { wantReplan } from './replan.js';
import { openRequest } from './requests.js';
import type { Group, Run, Step } from './run.js';
import { effectOf, endStep } from './steps.js';

/** The step, then the steps that it is inside of. */
function lineOf(step: Step): Step[] {
  const { owner } = step.group;
  return owner ? [step, ...lineOf(owner)] : [step];
}

/**
 * Does what `on_failure` says, unless the step or one around it is optional or within `tolerate`. Once the run is
 * ending, a failure is recorded and triggers nothing.
 */
export function failStep(run: Run, step: Step, error: StepError): void {
  const { doubt, mayRepeat, error: earlier = error } = step.record;
  if (doubt && !mayRepeat)
    return escalate(run, step, 'in_doubt', { ...earlier, message: `${earlier.message} ${error.message}` });
  const line = lineOf(step);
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
  for (const step of group.steps) {
    if ((step.spec.runIf === 'always' && step.index === undefined) || isBusy(step)) continue;
    if (step.inner && step.record.stage === 'open') stopGroup(run, step.inner, reason);
    else stopStep(run, step, reason);
  }
}

/** Hands the step to a person, or fails it if the run is past asking. */
export function escalate(run: Run, step: Step, reason: string, { type, message }: StepError): void {
  const { record } = step;
  const error = { type, message };
  if (record.tookEffect && effectOf(run, step) === 'write') record.unsettled = true;
  if (!mayGoOn(run, step)) return endStep(run, step, 'failed', error);
  record.error = error;
  const judgment = record.judgments?.at(-1);
  const context = {
    error,
    judgment: judgment ? { ...judgment } : null,
    attempts: record.attempts ?? 0,
    output: record.output ?? null,
    ...(record.former && !record.attempts && { former_args: record.formerEdit ?? record.former.args }),
  };
  openRequest(run, step, { kind: 'escalation', reason, message, action: actionOf(run, step), context });
}
