/** What follows an attempt: the step goes to the judge, tries again, or is in doubt. */
import { limits } from '../limits.js';
import {
  allowsRetry,
  isPermanent,
  isUncertain,
  type CallError,
  type CallResult,
  type Reconciliation,
} from '../protocol.js';
import { askPerson, doubt } from './doubt.js';
import { cutShort, isAborted, mayGoOn } from './ending.js';
import { escalate } from './failure.js';
import { judge } from './judge.js';
import { poll } from './poll.js';
import { attemptsLeft, tryAgain } from './retry.js';
import { log, type Run, type Step } from './run.js';
import { effectOf, endStep, setStage } from './steps.js';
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
      if (effect === 'write' && isUncertain(outcome.error)) return doubt(run, step, outcome.error, false);
      return retryOrJudge(run, step, outcome.error, allowsRetry(outcome.error, effect, step.spec.retry));
    case 'not_begun':
      return requeue(run, step, outcome.trouble);
    case 'refused':
      return judge(run, step, outcome.error);
    case 'cut_off':
      if (effect === 'write') return doubt(run, step, outcome.error, outcome.mayBeAlive);
      if (isAborted(run, step)) return endStep(run, step, 'cancelled');
      return retryOrJudge(run, step, outcome.error, true);
  }
}

function retryOrJudge(run: Run, step: Step, error: CallError, allowed: boolean): void {
  if (allowed && attemptsLeft(step) > 0 && mayGoOn(run, step)) tryAgain(run, step, error);
  else judge(run, step, error);
}

function requeue(run: Run, step: Step, trouble: string | undefined): void {
  const { id, record } = step;
  if (!mayGoOn(run, step)) return cutShort(run, step);
  if (trouble === undefined) return setStage(run, step, 'queued');
  if (record.trouble === undefined) log(run, { type: 'warning', step_id: id, message: trouble });
  record.trouble = trouble;
  setStage(run, step, 'sleeping', run.state.now + limits.storeRetryMs);
}

export function endReconciliation(run: Run, step: Step, found: Reconciliation): void {
  const { record } = step;
  if (found.kind === 'unsure')
    return askPerson(run, step, found.message === null ? '' : `Its tool could not tell: ${found.message}`);
  if (found.kind === 'not_done' && record.mayBeAlive)
    return askPerson(run, step, 'Its tool found no effect yet, but the call may still be going.');
  record.doubt = record.error = undefined;
  log(run, { type: 'reconciled', step_id: step.id, done: found.kind === 'done' });
  if (found.kind === 'done') endAttempt(run, step, { outcome: found.outcome, calls: 0 });
  else
    retryOrJudge(
      run,
      step,
      { type: 'connection_error', message: 'The call was cut off, and its tool found that it had no effect.' },
      true,
    );
}
