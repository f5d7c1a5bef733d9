import { endCalls, endReconciliation } from './calls/attempts.js';
import { dispatch, nextInQueue } from './calls/dispatch.js';
import { endTurn, withdrawTurns } from './calls/turns.js';
import { spend } from './ending/budget.js';
import { drain, isHalted, stop } from './ending/early.js';
import { conclude, end } from './ending/finish.js';
import { endCriterion } from './ending/goal.js';
import { undoNext } from './ending/rollback.js';
import { awaitsPlanLock, tellLocks } from './locks/claims.js';
import { hearLock, sendClaims } from './locks/taking.js';
import type { Command, Event, SignalEvent } from './messages.js';
import { control } from './requests/control.js';
import { decide, endCheck, startChecks } from './requests/decisions.js';
import { offerEvents, sendEvent } from './requests/events.js';
import { announceRequests, endNotice } from './requests/notices.js';
import { refuse } from './requests/receipts.js';
import { closeRequest } from './requests/requests.js';
import { readSender, readSubject } from './requests/signals.js';
import { endPlanning, startReplan } from './revisions/planner.js';
import { endRevisionCheck, revise } from './revisions/revise.js';
import { endSubPlanning } from './revisions/sub-planning.js';
import { type Capacity, hasTime } from './run/capacity.js';
import { adoptPlan } from './run/create.js';
import { endJob, stepAt, type Run, type Step } from './run/run.js';
import type { Sent } from './run/state.js';
import { sendGathered } from './sharing/gather.js';
import { endStretch, hearStretch } from './sharing/results.js';
import { withdrawIfHalted } from './sharing/withdrawal.js';
import { admitNext } from './steps/admission.js';
import { endExpectation } from './steps/children.js';
import { endInputCheck } from './steps/inputs.js';
import { endJudging } from './steps/judge.js';
import type { FollowUp } from './steps/phase.js';
import { hasStepEnded } from './steps/record.js';
import { passOver } from './steps/unknown.js';
import { fireTimers } from './timers.js';
import { upgrade } from './versions/migrations.js';

/**
 * Applies an event to a run, in place, and gives the commands that follow. Calls start only while there is `capacity`;
 * a later tick starts the rest.
 */
export function transition(run: Run, event: Event, now: number, capacity: Capacity = { bytes: Infinity }): Command[] {
  run.state.now = Math.max(run.state.now, now);
  if (event.type === 'upgrade') {
    upgrade(run, event.version);
    return [];
  }
  fireTimers(run, event.type === 'tick');
  apply(run, event, capacity);
  while (offerEvents(run) || advance(run, capacity));
  sendGathered(run, capacity);
  withdrawIfHalted(run);
  withdrawTurns(run);
  sendClaims(run);
  tellLocks(run);
  startChecks(run, capacity);
  announceRequests(run, capacity);
  return run.commands.splice(0);
}

function stepOfJob(run: Run, job: number, kind: FollowUp | 'turn' | 'sub_plan' | 'inputs'): Step {
  return stepAt(run, endJob(run, job, kind).step);
}

function apply(run: Run, event: Exclude<Event, { type: 'upgrade' }>, capacity: Capacity): void {
  switch (event.type) {
    case 'tick':
      return;
    case 'prepared':
      adoptPlan(run, event.prepared, event.startedBy);
      if (run.state.ending) drain(run, run.state.ending);
      else if (event.prepared.refused) stop(run, null, event.prepared.refused.error);
      return;
    case 'called':
      return endCalls(run, event.job, [event.result]);
    case 'batched':
      return endCalls(run, event.job, event.results);
    case 'reported':
      return hearStretch(run, event.job, event.report, capacity);
    case 'stretched':
      return endStretch(run, event.job, event, capacity);
    case 'turned':
      return endTurn(run, stepOfJob(run, event.job, 'turn'), event.turn);
    case 'told':
      endJob(run, event.job, 'lock');
      run.isTellingLocks = false;
      return;
    case 'reconciled':
      return endReconciliation(run, stepOfJob(run, event.job, 'reconcile'), event.found);
    case 'judged':
      if (run.jobs.get(event.job)?.kind === 'criterion')
        endCriterion(run, endJob(run, event.job, 'criterion'), event.reply.judgment);
      else endJudging(run, stepOfJob(run, event.job, 'judge'), event.reply.judgment);
      return spend(run, event.reply.usage);
    case 'planned':
      if (run.jobs.get(event.job)?.kind === 'plan') endPlanning(run, event.job, event.planned);
      else endSubPlanning(run, stepOfJob(run, event.job, 'sub_plan'), event.planned);
      return spend(run, event.planned.usage);
    case 'checked':
      if (run.jobs.get(event.job)?.kind === 'check')
        return endCheck(run, endJob(run, event.job, 'check').request, event.problem);
      if (run.jobs.get(event.job)?.kind === 'inputs')
        return endInputCheck(run, stepOfJob(run, event.job, 'inputs'), event.problem);
      return endExpectation(run, stepOfJob(run, event.job, 'expect'), event.problem);
    case 'revised':
      endJob(run, event.job, 'revise');
      return endRevisionCheck(run, event.result);
    case 'notified':
      endJob(run, event.job, 'notify');
      return endNotice(run, event.problems);
    case 'passed_over':
      closeRequest(run, stepAt(run, event.stepId), 'this is a dry run');
      return passOver(run, stepAt(run, event.stepId));
    case 'signal':
      return receive(run, event);
  }
}

function receive(run: Run, { name, payload, token, sentAt, spelling, signer, byAgent }: SignalEvent): void {
  if (name === 'lock') return hearLock(run, payload);
  const sender: Sent = readSender(payload);
  // The token is part of what was signed, and makes the signature count once.
  const proof = typeof signer === 'object' && sender.token === undefined ? 'A signed message needs a token.' : signer;
  if (typeof proof === 'object') Object.assign(sender, { by: proof.name, signer: proof });
  sender.token ??= token;
  if (byAgent) sender.byAgent = true;
  if (sender.token !== undefined && run.receipts.has(sender.token)) return;
  // A flaw in who sent an abort is no reason to go on.
  if (typeof proof === 'string' && name !== 'abort') refuse(run, { ...sender, ...readSubject(name, payload) }, proof);
  else if (name === 'decide') decide(run, payload, sender, sentAt);
  else if (name === 'send') sendEvent(run, payload, sender, sentAt);
  else if (name === 'revise') revise(run, payload, sender, spelling);
  else control(run, name, sender);
}

/** Makes one move, and says whether there was one to make. */
function advance(run: Run, capacity: Capacity): boolean {
  const { state } = run;
  if (state.phase === 'preparing' || state.phase === 'ended' || !hasTime(capacity)) return false;
  const closing = run.closing.pop();
  if (closing) {
    if (closing.record.phase.name === 'open') closing.kind.children?.ended(run, closing);
    return true;
  }
  if (!isHalted(run) && admitNext(run)) return true;
  const queued = nextInQueue(run);
  if (queued) {
    if (capacity.bytes <= 0) return false;
    dispatch(run, queued, capacity);
    return true;
  }
  return run.slots === 0 && whenQuiet(run, capacity);
}

/** The moves that wait until no call is in flight. */
function whenQuiet(run: Run, capacity: Capacity): boolean {
  const { state } = run;
  const { replan } = state;
  if (state.phase === 'draining') {
    state.phase = 'cleanup';
  } else if (awaitsPlanLock(run) && !state.ending) {
    return false;
  } else if (replan) {
    if (replan.job !== undefined || state.paused || capacity.bytes <= 0) return false;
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
