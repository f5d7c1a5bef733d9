/** The start of an early end: nothing new begins, and nothing waits for a timer or a request. */
import { closeRequest } from './requests.js';
import { hasStepEnded, log, type Run, type Step } from './run.js';
import type { Ending } from './state.js';
import { endStep, skipStep } from './steps.js';
import type { StepError } from '../protocol.js';

const precedence: Record<Ending['cause'], number> = { stop: 1, abort: 3 };

function endEarly(run: Run, ending: Ending): void {
  const { state } = run;
  if (state.ending && precedence[state.ending.cause] >= precedence[ending.cause]) return;
  state.ending = { ...ending, stepId: ending.stepId ?? state.ending?.stepId ?? null };
  if (state.phase !== 'preparing') drain(run, ending);
}

export function drain(run: Run, { cause, stepId }: Ending): void {
  const reason = cause === 'abort' ? 'the run was aborted' : `the run stopped at ${stepId ?? 'a failure'}`;
  run.state.phase = 'draining';
  log(run, { type: 'run_draining', reason });
  for (const step of run.steps.values()) if (!mayGoOn(run, step)) stopStep(run, step, reason);
  if (cause === 'abort')
    for (const [job, { kind }] of run.jobs) if (kind === 'call') run.commands.push({ type: 'cancel', job });
}

/** Ends a step that has no call in flight. One that has ends when the call does. */
function stopStep(run: Run, step: Step, reason: string): void {
  const { record } = step;
  if (hasStepEnded(record) || record.stage === 'working') return;
  closeRequest(run, step, reason);
  if (record.startedAt === undefined) skipStep(run, step, reason, 'cancelled');
  else if (record.doubt) endStep(run, step, 'failed', record.error);
  else endStep(run, step, 'cancelled', record.error);
}

/** Whether a step may still wait, ask or try again. */
export function mayGoOn({ state: { ending } }: Run, step: Step): boolean {
  return ending === undefined || (ending.cause === 'stop' && step.always);
}

export function stop(run: Run, stepId: string | null, { type, message }: StepError): void {
  endEarly(run, { cause: 'stop', error: { type, message }, stepId });
}

export function abort(run: Run, message: string): void {
  run.state.paused = false;
  endEarly(run, { cause: 'abort', error: { type: 'aborted', message }, stepId: null });
}

/** Whether steps and calls are held back just now. */
export function isHalted({ state }: Run): boolean {
  return state.paused || state.phase === 'draining';
}
