/** What follows when a step will make no more attempts of its own. */
import type { StepError } from '../protocol.js';
import { mayGoOn, stop } from './ending.js';
import { actionOf } from './preview.js';
import { openRequest } from './requests.js';
import type { Run, Step } from './run.js';
import { endStep } from './steps.js';

/** Does what `on_failure` says. Once the run is ending, a failure is recorded and triggers nothing. */
export function failStep(run: Run, step: Step, error: StepError): void {
  const onFailure = run.state.ending ? 'continue' : (step.spec.onFailure ?? run.state.plan.settings.onFailure);
  if (onFailure === 'escalate') return escalate(run, step, 'failed', error);
  endStep(run, step, 'failed', error);
  if (onFailure === 'stop') stop(run, step.id, error);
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
