import type { StepError } from '../protocol.js';
import { endEarly, mayGoOn } from './ending.js';
import type { Run, Step } from './run.js';
import { endStep } from './steps.js';

/** Ends a step that will make no more attempts, and does what `on_failure` says. */
export function failStep(run: Run, step: Step, error: StepError): void {
  endStep(run, step, 'failed', error);
  if (!mayGoOn(run)) return;
  const onFailure = step.spec.onFailure ?? run.state.plan.settings.onFailure;
  if (onFailure === 'stop')
    endEarly(run, { cause: 'stop', error: { type: error.type, message: error.message }, stepId: step.id });
}
