/** What follows an attempt: the step goes to the judge, tries again, or is in doubt. */
import { allowsRetry, isPermanent, isUncertain, type CallError, type CallResult } from '../protocol.js';
import { doubt } from './doubt.js';
import { isAborted, mayGoOn } from './ending.js';
import { escalate } from './failure.js';
import { judge } from './judge.js';
import { poll } from './poll.js';
import { attemptsLeft, tryAgain } from './retry.js';
import type { Run, Step } from './run.js';
import { effectOf, endStep } from './steps.js';
import { holdOutput } from './values.js';

export function endAttempt(run: Run, step: Step, { outcome, calls }: CallResult): void {
  const { record } = step;
  const effect = effectOf(run, step);
  record.attempts = (record.attempts ?? 0) + calls;
  record.finishOrder = run.state.events.length;
  if (outcome.kind === 'returned' || outcome.kind === 'unusable') {
    if (effect !== 'read') record.tookEffect = true;
    if (outcome.undo) record.registeredUndo = outcome.undo;
    if (record.undoArgs) record.undoArgs = undefined;
  }
  switch (outcome.kind) {
    case 'returned': {
      const polled = holdOutput(run, step, outcome.output) ?? poll(run, step, outcome.output);
      if (polled !== 'unmet') judge(run, step, polled === 'met' ? null : polled);
      return;
    }
    case 'unusable':
      if (isPermanent(outcome.error)) return judge(run, step, outcome.error);
      holdOutput(run, step, outcome.output);
      if (effect === 'write') return escalate(run, step, 'invalid_output', outcome.error);
      record.feedback = outcome.error.message;
      return retryOrJudge(run, step, outcome.error, true);
    case 'threw':
      if (effect === 'write' && isUncertain(outcome.error)) return doubt(run, step, outcome.error);
      return retryOrJudge(run, step, outcome.error, allowsRetry(outcome.error, effect, step.spec.retry));
    case 'refused':
      return judge(run, step, outcome.error);
    case 'cut_off':
      if (effect === 'write') return doubt(run, step, outcome.error);
      if (isAborted(run, step)) return endStep(run, step, 'cancelled');
      return retryOrJudge(run, step, outcome.error, true);
  }
}

function retryOrJudge(run: Run, step: Step, error: CallError, allowed: boolean): void {
  if (allowed && attemptsLeft(step) > 0 && mayGoOn(run, step)) tryAgain(run, step, error);
  else judge(run, step, error);
}
