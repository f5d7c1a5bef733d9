/** What follows a call: the step goes to the judge, tries again, or is in doubt. */
import { limits } from '../../limits/versioned.js';
import {
  allowsRetry,
  isPermanent,
  isUncertain,
  type CallError,
  type CallResult,
  type Reconciliation,
} from '../../protocol.js';
import { cutShort, isAborted, mayGoOn } from '../ending/early.js';
import { endJob, invariant, log, type Run, type Step, stepAt } from '../run/run.js';
import { keepOutput } from '../run/values.js';
import { notePace } from '../sharing/pace.js';
import { withdrawStretches } from '../sharing/withdrawal.js';
import { escalate } from '../steps/failure.js';
import { judge } from '../steps/judge.js';
import { awaitJudgment, endDoubt, registerUndo, setError, setOrder, takeEffect } from '../steps/ledger.js';
import { effectOf, endStep, moveTo, toolOf } from '../steps/moves.js';
import { phases } from '../steps/phase.js';
import { attemptsLeft, countAttempts, tryAgain } from '../steps/retry.js';
import { passOver } from '../steps/unknown.js';
import { has, Rule } from '../versions/rules.js';
import { askPerson, doubt } from './doubt.js';
import { poll } from './poll.js';
import { outwaitRateLimit } from './turns.js';
import { withUsage } from './usage.js';

/** Takes the results of a job's calls, one for each of its steps. Null is for a call that a dry run has not made. */
export function endCalls(run: Run, job: number, results: (CallResult | null)[]): void {
  const { steps, lanes, startedAt } = endJob(run, job, 'calls');
  const latencyMs = ((run.state.now - startedAt) * lanes) / steps.length;
  steps.forEach((id, at) => {
    const step = stepAt(run, id);
    if (results[at] === null) return passOver(run, step);
    endCall(run, step, invariant(results[at], 'the result of a call'), latencyMs);
  });
}

export function endCall(run: Run, step: Step, result: CallResult, latencyMs: number): void {
  const { attempt } = step.record;
  attempt.latencyMs = (attempt.latencyMs ?? 0) + latencyMs;
  if (effectOf(run, step) === 'read') notePace(run, toolOf(step.spec), result);
  else withdrawStretches(run, `${step.id} has written meanwhile`);
  withUsage(run, step, result.usage, () => endAttempt(run, step, result));
}

function endAttempt(run: Run, step: Step, { outcome, calls }: CallResult): void {
  const { record } = step;
  const effect = effectOf(run, step);
  countAttempts(step, calls);
  if (outcome.kind === 'returned' || outcome.kind === 'unusable') {
    if (effect !== 'read') takeEffect(record);
    if (effect === 'write' && has(run, Rule.failedWritesAsk)) awaitJudgment(record);
    registerUndo(record, outcome.undo);
    record.attempt.limited &&= undefined;
  }
  setOrder(record, run.state.events.length);
  switch (outcome.kind) {
    case 'returned': {
      const output = step.kind.call?.take?.(step, outcome.output) ?? outcome.output;
      const polled = keepOutput(run, step, output) ?? poll(run, step, output);
      if (polled !== 'unmet') judge(run, step, polled === 'met' ? null : polled);
      return;
    }
    case 'unusable':
      if (isPermanent(outcome.error)) return judge(run, step, outcome.error);
      keepOutput(run, step, outcome.output);
      if (effect === 'write') return escalate(run, step, 'invalid_output', outcome.error);
      record.attempt.feedback = outcome.error.message;
      return retryOrJudge(run, step, outcome.error, true);
    case 'threw':
      if (outwaitRateLimit(run, step, outcome.error, calls)) return;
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
  const { attempt } = step.record;
  if (!mayGoOn(run, step)) return cutShort(run, step);
  if (trouble === undefined) return moveTo(run, step, phases.queued);
  if (attempt.trouble === undefined) log(run, { type: 'warning', step_id: step.id, message: trouble });
  attempt.trouble = trouble;
  moveTo(run, step, { name: 'sleeping', until: run.state.now + limits.storeRetryMs });
}

export function endReconciliation(run: Run, step: Step, found: Reconciliation): void {
  withUsage(run, step, found.usage, () => takeFinding(run, step, found));
}

function takeFinding(run: Run, step: Step, found: Reconciliation): void {
  const { record } = step;
  const { effect } = record.ledger;
  if (found.kind === 'unsure')
    return askPerson(run, step, found.message === null ? '' : `Its tool could not tell: ${found.message}`);
  if (found.kind === 'not_done' && effect.state === 'in_doubt' && effect.mayBeAlive)
    return askPerson(run, step, 'Its tool found no effect yet, but the call may still be going.');
  endDoubt(record);
  setError(record, undefined);
  log(run, { type: 'reconciled', step_id: step.id, done: found.kind === 'done' });
  if (found.kind === 'done') return endAttempt(run, step, { outcome: found.outcome, calls: 0 });
  const message = 'The call was cut off, and its tool found that it had no effect.';
  retryOrJudge(run, step, { type: 'connection_error', message }, true);
}
