import { limits } from '../../limits/versioned.js';
import { defaultRetry, retryDelayMs, type CallError } from '../../protocol.js';
import { log, type Run, type Step } from '../run/run.js';
import { has, Rule } from '../versions/rules.js';
import { setError } from './ledger.js';
import { moveTo } from './moves.js';

export function attemptsOf({ record }: Step): number {
  return record.attempt.count ?? 0;
}

export function countAttempts(step: Step, more: number): void {
  step.record.attempt.count = attemptsOf(step) + more;
}

/**
 * The step has its attempts again, but for those that a judge sent back: it could else do so for ever. The run's
 * metrics still count all that it made.
 */
export function resetAttempts({ state }: Run, step: Step): void {
  const { attempt } = step.record;
  const count = Math.min(attemptsOf(step), attempt.judgments?.filter(({ action }) => action === 'retry').length ?? 0);
  state.spent.formerAttempts += attemptsOf(step) - count;
  Object.assign(attempt, { count, limit: undefined });
  setError(step.record, undefined);
}

export function attemptLimit({ spec, record }: Step): number {
  return record.attempt.limit ?? (spec.retry ?? defaultRetry).attempts;
}

export function attemptsLeft(step: Step): number {
  return attemptLimit(step) - attemptsOf(step);
}

export function tryAgain(run: Run, step: Step, cause: CallError, failures = attemptsOf(step)): void {
  const attempts = attemptsOf(step);
  const longest = has(run, Rule.askedDelaysAreBounded) ? limits.askedDelayMs : Infinity;
  const retryAfterMs = cause.retryAfterMs && Math.min(cause.retryAfterMs, longest);
  // Only a service needs time to recover. A person is asked again at once.
  const delay = step.kind.call ? retryDelayMs(step.spec.retry, failures, { ...cause, retryAfterMs }) : 0;
  const error = { type: cause.type, message: cause.message };
  setError(step.record, error);
  log(run, { type: 'step_retrying', step_id: step.id, attempts, delay_ms: delay, error });
  moveTo(run, step, { name: 'sleeping', until: run.state.now + delay });
}
