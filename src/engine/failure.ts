/** What follows when a step will make no more attempts of its own. */
import type { OnFailure } from '../plan/compiled.js';
import type { StepError } from '../protocol.js';
import { mayGoOn, stop } from './ending.js';
import { isExcused, markLost } from './outcomes.js';
import { actionOf } from './preview.js';
import { openRequest } from './requests.js';
import { hasStepEnded, type Group, type Run, type Step } from './run.js';
import { endStep, skipStep } from './steps.js';

/** The step, then the steps that it is inside of. */
function lineOf(step: Step): Step[] {
  const { owner } = step.group;
  return owner ? [step, ...lineOf(owner)] : [step];
}

/** Once the run is ending, a failure is recorded and triggers nothing. */
function onFailureOf({ state }: Run, line: Step[]): OnFailure {
  if (state.phase !== 'executing') return 'continue';
  return line.find(({ spec }) => spec.onFailure)?.spec.onFailure ?? state.plan.settings.onFailure;
}

/** Does what `on_failure` says, unless the step or one around it is optional or within `tolerate`. */
export function failStep(run: Run, step: Step, error: StepError): void {
  const line = lineOf(step);
  const onFailure = onFailureOf(run, line);
  const excusedAt = line.findIndex(isExcused);
  if (excusedAt < 0 && onFailure === 'escalate') return escalate(run, step, 'failed', error);
  endStep(run, step, 'failed', error);
  if (excusedAt < 0) {
    line.forEach(markLost);
    if (onFailure === 'stop') stop(run, step.id, error);
    return;
  }
  line.slice(0, excusedAt + 1).forEach(markLost);
  if (onFailure !== 'continue') for (const { group } of line.slice(0, excusedAt)) stopGroup(run, group, step);
}

/** The run goes on, but the sub-plan or loop that the failure has doomed starts nothing more. */
function stopGroup(run: Run, group: Group, failed: Step): void {
  if (group.stopped) return;
  group.stopped = true;
  for (const step of group.steps) {
    const { record, spec, index } = step;
    const spared = spec.runIf === 'always' && index === undefined;
    if (!spared && !hasStepEnded(record) && record.startedAt === undefined)
      skipStep(run, step, `${failed.id} failed`, 'failed');
  }
}

/** Hands the step to a person, or fails it if the run is past asking. */
export function escalate(run: Run, step: Step, reason: string, { type, message }: StepError): void {
  const { record } = step;
  const error = { type, message };
  if (!mayGoOn(run, step)) return endStep(run, step, 'failed', error);
  record.error = error;
  const context = { error, attempts: record.attempts ?? 0, output: record.output ?? null };
  openRequest(run, step, { kind: 'escalation', reason, message, action: actionOf(run, step), context });
}
