/**
 * Takes in what a shared activity reports. What was read ahead is only a cache: the engine admits each step and works
 * out its arguments as for any other, and uses a result only for that same call.
 */
import type { CallResult, StretchReport } from '../../protocol.js';
import { endCall } from '../calls/attempts.js';
import { setToWork } from '../calls/commands.js';
import { spend } from '../ending/budget.js';
import type { StretchEnd } from '../messages.js';
import { type Capacity, hasTime } from '../run/capacity.js';
import { endJob, log, type Run, type Step, stepAt } from '../run/run.js';
import type { StretchedCall, StretchJob } from '../run/state.js';
import { admitNext } from '../steps/admission.js';
import { dropArgs, resolveArgs } from '../steps/arguments.js';
import { isGoingOn, isPlainRead } from './eligible.js';
import { noteReach, noteSlow } from './pace.js';
import { isStretchReport } from './report.js';
import { aheadIn, spendKey, whyHalted, withdraw } from './withdrawal.js';

/** An undo is a write that no gate is asked about, so no signal may name one. The read is made again, alone. */
function withoutUndos(report: StretchReport): StretchReport {
  const again: CallResult = { outcome: { kind: 'not_begun' }, calls: 0 };
  const results = report.results.map(([at, result]): [number, CallResult] =>
    'undo' in result.outcome ? [at, { ...again, usage: result.usage }] : [at, result],
  );
  return { ...report, results };
}

/** Some calls are still under way. A report may come twice, or after its activity has ended. */
export function hearStretch(run: Run, id: unknown, report: unknown, capacity: Capacity): void {
  const job = typeof id === 'number' ? run.jobs.get(id) : undefined;
  if (typeof id !== 'number' || job?.kind !== 'stretch' || !isStretchReport(report)) return;
  takeReport(run, job, withoutUndos(report), capacity);
  const running = job.calls.filter(({ state }) => state !== 'over');
  for (const { tool } of running) noteSlow(run, tool);
  // It keeps a slot to its end, since a run with none in use has no call in flight.
  const lanes = Math.max(1, running.length);
  run.slots += lanes - job.lanes;
  job.lanes = lanes;
  if (job.isCancelled || running.length === 0 || running.some(({ state }) => state === 'begun')) return;
  job.isCancelled = true;
  run.commands.push({ type: 'cancel', job: id });
}

const unreported: CallResult = {
  outcome: {
    kind: 'cut_off',
    error: { type: 'connection_error', message: 'The worker could not report the result.' },
    mayBeAlive: false,
  },
  calls: 1,
};

export function endStretch(run: Run, id: number, end: StretchEnd, capacity: Capacity): void {
  const job = endJob(run, id, 'stretch');
  if ('report' in end) takeReport(run, job, end.report, capacity);
  else if (!job.isReported) withdraw(run, job, 'the worker was lost');
  const lost = 'lost' in end ? end.lost : unreported;
  for (const call of job.calls) {
    if (call.state === 'over') continue;
    noteSlow(run, call.tool);
    finish(run, call, lost, run.state.now - job.startedAt);
  }
}

function takeReport(run: Run, job: StretchJob, report: StretchReport, capacity: Capacity): void {
  if (!job.isReported) return takeFirstReport(run, job, report, capacity);
  for (const [at, result] of report.results) finish(run, job.calls[at], result, run.state.now - job.startedAt);
}

/** Steps begin and end in the order of the forecast, so that `concurrency` holds in the log as it did on the worker. */
function takeFirstReport(run: Run, job: StretchJob, { begun, args, results }: StretchReport, capacity: Capacity): void {
  const { calls, lanes, startedAt } = job;
  job.isReported = true;
  const given = aheadIn(job).length;
  for (const call of calls.slice(begun)) if (call.state === 'ahead') leaveAhead(run, call, 'over');
  const made = aheadIn(job);
  noteReach(run, given, made.length);
  for (const [at, workedOut] of args) if (calls[at]) calls[at].args = workedOut;

  const resultAt = new Map(results);
  const latencyMs = ((run.state.now - startedAt) * lanes) / Math.max(lanes, results.length);
  let ended = 0;
  const endUpTo = (count: number): void => {
    for (; ended < count; ended++) finish(run, calls[ended], resultAt.get(ended), latencyMs);
  };
  const dropped: StretchedCall[] = [];
  for (const call of made) {
    endUpTo(call.after ?? 0);
    const isUsed = job.withdrawn === undefined && begin(run, call, capacity);
    leaveAhead(run, call, isUsed ? 'begun' : 'dropped');
    if (isUsed) continue;
    if (job.withdrawn === undefined) spendKey(run, call);
    dropped.push(call);
  }
  endUpTo(calls.length);
  if (!dropped[0]) return;
  const reason = job.withdrawn ?? (isGoingOn(run) ? 'the run went another way' : whyHalted(run));
  log(run, { type: 'results_dropped', step_id: dropped[0].step, count: dropped.length, reason });
}

/** Begins the step, if the call that was made for it is the one that it would make now. */
function begin(run: Run, call: StretchedCall, capacity: Capacity): boolean {
  const step = run.steps.get(call.step);
  if (!step || !isAdmitted(run, step, capacity) || !isPlainRead(run, step) || resolveArgs(run, step)) return false;
  const { attempt } = step.record;
  if (JSON.stringify(attempt.args) !== JSON.stringify(call.args)) {
    // They may hold the key that is about to be spent.
    dropArgs(run, step);
    return false;
  }
  setToWork(run, step);
  return true;
}

/** The worker has got through this step's expressions in a moment. Those of steps before it in line may take longer. */
function isAdmitted(run: Run, step: Step, capacity: Capacity): boolean {
  const isDue = (): boolean => step.hasTurn && step.record.phase.name === 'pending' && isGoingOn(run);
  while (isDue() && (run.ready.peek() === step || hasTime(capacity)) && admitNext(run));
  return step.record.phase.name === 'queued' && isGoingOn(run);
}

function leaveAhead(run: Run, call: StretchedCall, state: StretchedCall['state']): void {
  if (call.state === 'ahead') run.reserved.delete(call.step);
  call.state = state;
  call.args = undefined;
}

/** A result that is dropped has still cost what it has. */
function finish(run: Run, call: StretchedCall | undefined, result: CallResult | undefined, latencyMs: number): void {
  if (!call || !result || call.state === 'over') return;
  const hasBegun = call.state === 'begun';
  leaveAhead(run, call, 'over');
  if (hasBegun) endCall(run, stepAt(run, call.step), result, latencyMs);
  else spend(run, result.usage);
}
