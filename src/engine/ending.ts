/** The start of an early end: nothing new begins, and nothing waits for a timer or a request. */
import { closeRequest } from './requests.js';
import { hasStepEnded, log, type Run, type Step } from './run.js';
import type { Ending } from './state.js';
import { endStep, skipStep } from './steps.js';

const precedence: Record<Ending['cause'], number> = { stop: 1, abort: 3 };

export function endEarly(run: Run, ending: Ending): void {
  const { state } = run;
  if (state.ending && precedence[state.ending.cause] >= precedence[ending.cause]) return;
  state.ending = { ...ending, stepId: ending.stepId ?? state.ending?.stepId ?? null };
  if (state.phase !== 'preparing') drain(run, ending);
}

export function drain(run: Run, { cause, stepId }: Ending): void {
  const reason = cause === 'abort' ? 'the run was aborted' : `the run stopped at ${stepId ?? 'a failure'}`;
  run.state.phase = 'draining';
  log(run, { type: 'run_draining', reason });
  for (const step of run.steps.values()) stopStep(run, step, reason);
  if (cause === 'abort') for (const job of run.jobs.keys()) run.commands.push({ type: 'cancel', job });
}

/** Ends a step that has no call in flight. One that has ends when the call does. */
function stopStep(run: Run, step: Step, reason: string): void {
  const { record } = step;
  if (hasStepEnded(record) || record.stage === 'working') return;
  closeRequest(run, step, reason);
  if (record.startedAt === undefined) skipStep(run, step, reason, 'cancelled');
  else endStep(run, step, 'cancelled', record.error);
}

/** Whether a step may still wait, ask or try again. */
export function mayGoOn(run: Run): boolean {
  return run.state.ending === undefined;
}
