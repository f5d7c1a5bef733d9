import type { CallResult } from '../protocol.js';
import { endAttempt, endReconciliation } from './attempts.js';
import { act, beginStep } from './begin.js';
import { budgetDeadline, runOutOfTime, spend } from './budget.js';
import { closeStep, endExpectation } from './children.js';
import { control } from './control.js';
import { adoptPlan } from './create.js';
import { decide, endCheck, startChecks } from './decisions.js';
import { dispatch, nextInQueue } from './dispatch.js';
import { cutShort, drain, isAborted, isHalted } from './ending.js';
import { conclude, end } from './finish.js';
import { expire } from './gate.js';
import { endCriterion } from './goal.js';
import { applyJudgment } from './judge.js';
import type { Command, Event } from './messages.js';
import { announceRequests, endNotice } from './notices.js';
import { endPlanning, endSubPlanning, startReplan } from './planner.js';
import { endRevisionCheck, revise } from './revise.js';
import { undoNext } from './rollback.js';
import { hasTime, type Room } from './room.js';
import { endJob, hasStepEnded, invariant, stepAt, type Run, type Step, type Timer } from './run.js';
import { readSender } from './signals.js';
import { endStep } from './steps.js';

/**
 * Applies an event to a run, in place, and gives the commands that follow. Calls start only while there is `room`;
 * a later tick starts the rest.
 */
export function transition(run: Run, event: Event, now: number, room: Room = { bytes: Infinity }): Command[] {
  run.state.now = Math.max(run.state.now, now);
  fireTimers(run);
  apply(run, event);
  while (advance(run, room));
  startChecks(run, room);
  announceRequests(run, room);
  return run.commands.splice(0);
}

/** When the run next needs a tick. */
export function nextDeadline(run: Run): number | undefined {
  const at = Math.min(nextTimer(run)?.at ?? Infinity, budgetDeadline(run));
  return at === Infinity ? undefined : at;
}

function nextTimer(run: Run): Timer | undefined {
  return run.timers.first(({ at, step }) => step.record.wakeAt === at);
}

/** Deadlines come before the event, so that a decision which arrives late finds its request closed. */
function fireTimers(run: Run): void {
  for (let at = nextDeadline(run); at !== undefined && at <= run.state.now; at = nextDeadline(run)) {
    const step = at === budgetDeadline(run) ? undefined : nextTimer(run)?.step;
    if (!step) runOutOfTime(run);
    else if (step.record.stage === 'asking') expire(run, step);
    else if (step.spec.action.kind === 'wait') endStep(run, step, 'completed');
    else act(run, step);
  }
}

function release(run: Run, id: string): Step {
  run.slots--;
  return stepAt(run, id);
}

function endCall(run: Run, step: Step, result: CallResult, latencyMs: number): void {
  step.record.latencyMs = (step.record.latencyMs ?? 0) + latencyMs;
  endAttempt(run, step, result);
  spend(run, result.usage);
}

function apply(run: Run, event: Event): void {
  switch (event.type) {
    case 'tick':
      return;
    case 'prepared':
      adoptPlan(run, event.prepared);
      if (run.state.ending) drain(run, run.state.ending);
      return;
    case 'called': {
      const job = endJob(run, event.job, 'call');
      return endCall(run, release(run, job.step), event.result, run.state.now - job.startedAt);
    }
    case 'batched': {
      const { steps, lanes, startedAt } = endJob(run, event.job, 'batch');
      const latencyMs = ((run.state.now - startedAt) * lanes) / steps.length;
      run.slots -= lanes;
      return steps.forEach((id, at) =>
        endCall(run, stepAt(run, id), invariant(event.results[at], `the result of ${id}`), latencyMs),
      );
    }
    case 'reconciled':
      return endReconciliation(run, release(run, endJob(run, event.job, 'reconcile').step), event.found);
    case 'judged': {
      if (run.jobs.get(event.job)?.kind === 'criterion') {
        endCriterion(run, endJob(run, event.job, 'criterion'), event.reply.judgment);
        return spend(run, event.reply.usage);
      }
      const step = release(run, endJob(run, event.job, 'judge').step);
      if (isAborted(run, step)) cutShort(run, step);
      else applyJudgment(run, step, event.reply.judgment, step.record.error ?? null);
      return spend(run, event.reply.usage);
    }
    case 'planned': {
      const { step } = endJob(run, event.job, 'plan');
      if (step === null) endPlanning(run, event.job, event.planned);
      else endSubPlanning(run, release(run, step), event.planned);
      return spend(run, event.planned.usage);
    }
    case 'checked':
      if (run.jobs.get(event.job)?.kind === 'check')
        return endCheck(run, endJob(run, event.job, 'check').request, event.problem);
      return endExpectation(run, release(run, endJob(run, event.job, 'expect').step), event.problem);
    case 'revised':
      endJob(run, event.job, 'revise');
      return endRevisionCheck(run, event.result);
    case 'notified':
      endJob(run, event.job, 'notify');
      return endNotice(run, event.problems);
    case 'signal':
      return receive(run, event);
  }
}

function receive(run: Run, { name, payload, token }: Extract<Event, { type: 'signal' }>): void {
  const sender = readSender(payload);
  sender.token ??= token;
  if (sender.token !== undefined && run.receipts.has(sender.token)) return;
  if (name === 'decide') decide(run, payload, sender);
  else if (name === 'revise') revise(run, payload, sender);
  else control(run, name, sender);
}

/** Makes one move, and says whether there was one to make. */
function advance(run: Run, room: Room): boolean {
  const { state } = run;
  if (state.phase === 'preparing' || state.phase === 'ended' || !hasTime(room)) return false;
  const closing = run.closing.pop();
  if (closing) {
    if (closing.record.stage === 'open') closeStep(run, closing);
    return true;
  }
  const ready = isHalted(run) ? undefined : run.ready.pop();
  if (ready) {
    if (!hasStepEnded(ready.record)) beginStep(run, ready);
    return true;
  }
  const queued = nextInQueue(run);
  if (queued) {
    if (room.bytes <= 0) return false;
    dispatch(run, queued, room);
    return true;
  }
  return run.slots === 0 && whenQuiet(run, room);
}

/** The moves that wait until no call is in flight. */
function whenQuiet(run: Run, room: Room): boolean {
  const { state } = run;
  const { replan } = state;
  if (state.phase === 'draining') {
    state.phase = 'cleanup';
  } else if (replan) {
    if (replan.job !== undefined || state.paused || room.bytes <= 0) return false;
    startReplan(run, replan);
  } else if (state.phase === 'rolling_back') {
    if (run.undoing && !hasStepEnded(run.undoing.record)) return false;
    if (!undoNext(run)) end(run);
  } else {
    // A revision that is being checked may yet give the run more to do.
    if (run.root.open > 0 || state.revising.length > 0) return false;
    conclude(run);
  }
  return true;
}
