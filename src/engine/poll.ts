import { holds } from '../expression/index.js';
import type { Json, StepError } from '../protocol.js';
import { mayGoOn } from './ending.js';
import { stepNames, tryField } from './names.js';
import type { Run, Step } from './run.js';
import { endStep, setStage } from './steps.js';

/** Weighs an output against the step's `until`. The last poll is made at the deadline, so none is cut short. */
export function poll(run: Run, step: Step, output: Json): 'met' | 'unmet' | StepError {
  const { record, spec } = step;
  if (!spec.until) return 'met';
  const { when, everyMs, timeoutMs } = spec.until;
  const met = tryField('until', () => holds(when, { ...stepNames(run, step), output }));
  if (met.error) return met.error;
  if (met.value) return 'met';
  const { now } = run.state;
  record.pollUntil ??= now + timeoutMs;
  if (now >= record.pollUntil) {
    record.pollUntil = undefined;
    return { type: 'timeout', message: `\`until\` did not hold within ${timeoutMs / 1000} s: ${when}` };
  }
  if (mayGoOn(run, step)) {
    record.attempts = (record.attempts ?? 1) - 1;
    setStage(run, step, 'sleeping', Math.min(now + everyMs, record.pollUntil));
  } else {
    endStep(run, step, 'cancelled');
  }
  return 'unmet';
}
