/** What follows an attempt: the step completes, tries again, or fails. */
import { allowsRetry, isPermanent, isUncertain, retryDelayMs, type CallError, type CallResult } from '../protocol.js';
import { attemptsLeft } from './dispatch.js';
import { isAborted, mayGoOn } from './ending.js';
import { escalate, failStep } from './failure.js';
import { log, type Run, type Step } from './run.js';
import { effectOf, endStep, setStage } from './steps.js';
import { holdOutput } from './values.js';
import { poll } from './poll.js';

export function endAttempt(run: Run, step: Step, { outcome, calls }: CallResult): void {
  const { record } = step;
  const effect = effectOf(run, step);
  record.attempts = (record.attempts ?? 0) + calls;
  record.finishOrder = run.state.events.length;
  if (outcome.kind === 'returned' || outcome.kind === 'unusable') {
    if (effect !== 'read') record.tookEffect = true;
    if (outcome.undo) record.registeredUndo = outcome.undo;
  }
  switch (outcome.kind) {
    case 'returned': {
      const polled = holdOutput(run, step, outcome.output) ?? poll(run, step, outcome.output);
      if (polled === 'met') endStep(run, step, 'completed');
      else if (polled !== 'unmet') failStep(run, step, polled);
      return;
    }
    case 'unusable':
      if (isPermanent(outcome.error)) return failStep(run, step, outcome.error);
      holdOutput(run, step, outcome.output);
      if (effect === 'write') return escalate(run, step, 'invalid_output', outcome.error);
      record.feedback = outcome.error.message;
      return retryOrFail(run, step, outcome.error, true);
    case 'threw':
      if (effect === 'write' && isUncertain(outcome.error)) return doubt(run, step, outcome.error);
      return retryOrFail(run, step, outcome.error, allowsRetry(outcome.error, effect, step.spec.retry));
    case 'refused':
      return failStep(run, step, outcome.error);
    case 'cut_off':
      if (effect === 'write') return doubt(run, step, outcome.error);
      if (isAborted(run, step)) return endStep(run, step, 'cancelled');
      return retryOrFail(run, step, outcome.error, true);
  }
}

function retryOrFail(run: Run, step: Step, error: CallError, allowed: boolean): void {
  if (!allowed || attemptsLeft(step) <= 0 || !mayGoOn(run, step)) return failStep(run, step, error);
  const { record, spec } = step;
  const attempts = record.attempts ?? 0;
  const delay = retryDelayMs(spec.retry, attempts, error);
  record.error = { type: error.type, message: error.message };
  log(run, { type: 'step_retrying', step_id: step.id, attempts, delay_ms: delay, error: record.error });
  setStage(run, step, 'sleeping', run.state.now + delay);
}

function doubt(run: Run, step: Step, error: CallError): void {
  step.record.doubt = true;
  escalate(run, step, 'in_doubt', {
    type: 'in_doubt',
    message: `Nobody knows whether this write took effect. ${error.message}`,
  });
}
