/** The start of an early end: nothing new begins, and nothing waits for a timer or a request. */
import type { StepError } from '../../protocol.js';
import { awaitsPlanLock } from '../locks/claims.js';
import { closeRequest, endReplan } from '../requests/requests.js';
import { log, type Run, type Step } from '../run/run.js';
import type { Ending, Job } from '../run/state.js';
import { errorOf, isInDoubt, markNeedsRuling } from '../steps/ledger.js';
import { effectOf, endStep, skipStep } from '../steps/moves.js';

const precedence: Record<Ending['cause'], number> = { stop: 1, lock: 2, budget: 3, abort: 4 };

export function endEarly(run: Run, ending: Ending): void {
  const { state } = run;
  if (state.verdict || (state.ending && precedence[state.ending.cause] >= precedence[ending.cause])) return;
  state.ending = { ...ending, stepId: ending.stepId ?? state.ending?.stepId ?? null };
  if (state.phase !== 'preparing') drain(run, ending);
}

export function stop(run: Run, stepId: string | null, { type, message }: StepError): void {
  endEarly(run, { cause: 'stop', error: { type, message }, stepId });
}

export function abort(run: Run, message: string): void {
  const { state } = run;
  state.paused = false;
  if (state.phase === 'rolling_back') abortRollback(run);
  else endEarly(run, { cause: 'abort', error: { type: 'aborted', message }, stepId: null });
}

export function abortRollback(run: Run): void {
  run.state.rollbackAborted = true;
  if (run.undoing) stopStep(run, run.undoing, 'the rollback was aborted');
  cancelJobs(run);
}

export function drain(run: Run, { cause, stepId }: Ending): void {
  const reasons = {
    abort: 'the run was aborted',
    lock: 'the run could not take its lock',
    budget: 'the budget was spent',
    stop: stepId === null ? 'the run stopped' : `the run stopped at ${stepId}`,
  };
  run.state.phase = 'draining';
  endReplan(run, reasons[cause]);
  log(run, { type: 'run_draining', reason: reasons[cause] });
  // An ending run takes no revision, so not even an `always` step can wait for one.
  const needsRevision = ({ requestId }: Step): boolean => run.requests.get(requestId ?? '')?.request.kind === 'replan';
  for (const step of run.steps.values())
    if (!mayGoOn(run, step) || needsRevision(step)) stopStep(run, step, reasons[cause]);
  if (cause === 'abort') cancelJobs(run);
}

const cancellable: Job['kind'][] = ['calls', 'stretch', 'turn', 'reconcile', 'judge', 'criterion', 'plan', 'sub_plan'];

function cancelJobs(run: Run): void {
  for (const [job, { kind }] of run.jobs) if (cancellable.includes(kind)) run.commands.push({ type: 'cancel', job });
}

/** Ends a step now, unless it has a call in flight or children, and so ends when they do. */
export function stopStep(run: Run, step: Step, reason: string): void {
  const { record } = step;
  if (['ended', 'working', 'following', 'open'].includes(record.phase.name)) return;
  closeRequest(run, step, reason);
  if (record.attempt.startedAt === undefined && !isInDoubt(record)) skipStep(run, step, reason, 'cancelled');
  else cutShort(run, step);
}

/** Ends a step that the run has no more time for. */
export function cutShort(run: Run, step: Step): void {
  const { record } = step;
  if (record.attempt.count && effectOf(run, step) === 'write') markNeedsRuling(record);
  endStep(run, step, isInDoubt(record) ? 'failed' : 'cancelled', errorOf(record));
}

/** Whether what follows from a call that is over may still be done. A stop lets it; an abort or the budget does not. */
export function mayFinish(run: Run, step: Step): boolean {
  return mayGoOn(run, step) || (!step.undoes && run.state.ending?.cause === 'stop');
}

export function isAborted({ state }: Run, step: Step): boolean {
  return step.undoes ? state.rollbackAborted === true : state.ending?.cause === 'abort';
}

/** Whether a step may still wait, ask or try again. */
export function mayGoOn(run: Run, step: Step): boolean {
  const { ending } = run.state;
  if (step.undoes) return !isAborted(run, step);
  return ending === undefined || (ending.cause === 'stop' && step.always);
}

/** Whether steps and calls must wait just now. */
export function isHalted(run: Run): boolean {
  const { paused, phase, replan } = run.state;
  return paused || phase === 'draining' || replan !== undefined || awaitsPlanLock(run);
}
