import { defaultRetry, retryDelayMs, type CallError } from '../protocol.js';
import { log, type Run, type Step } from './run.js';
import { setStage } from './steps.js';

export function attemptLimit({ spec, record }: Step): number {
  return record.attemptLimit ?? (spec.retry ?? defaultRetry).attempts;
}

export function attemptsLeft(step: Step): number {
  return attemptLimit(step) - (step.record.attempts ?? 0);
}

export function tryAgain(run: Run, step: Step, error: CallError): void {
  const { record, spec } = step;
  const attempts = record.attempts ?? 0;
  const delay = spec.action.kind === 'task' ? 0 : retryDelayMs(spec.retry, attempts, error);
  record.error = { type: error.type, message: error.message };
  log(run, { type: 'step_retrying', step_id: step.id, attempts, delay_ms: delay, error: record.error });
  setStage(run, step, 'sleeping', run.state.now + delay);
}
