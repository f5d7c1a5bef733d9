import { endAttempt } from './attempts.js';
import { beginStep } from './begin.js';
import { adoptPlan } from './create.js';
import { control } from './control.js';
import { decide, endCheck } from './decisions.js';
import { dispatch, nextInQueue, type Room } from './dispatch.js';
import { drain, isHalted } from './ending.js';
import { conclude, end } from './finish.js';
import type { Command, Event } from './messages.js';
import { endJob, hasStepEnded, stepAt, type Run, type Timer } from './run.js';
import { readSender } from './signals.js';
import { endStep, setStage } from './steps.js';
import { expire } from './gate.js';
import { announceRequests, endNotice } from './notices.js';
import { budgetDeadline, runOutOfTime, spend } from './budget.js';
import { closeStep } from './children.js';
import { undoNext } from './rollback.js';

/**
 * Applies an event to a run, in place, and gives the commands that follow. Calls start only while there is `room`;
 * a later tick starts the rest.
 */
export function transition(run: Run, event: Event, now: number, room: Room = { bytes: Infinity }): Command[] {
  run.state.now = Math.max(run.state.now, now);
  fireTimers(run);
  apply(run, event);
  while (advance(run, room));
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
    else setStage(run, step, 'queued');
  }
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
      const step = stepAt(run, job.step);
      run.slots--;
      step.record.latencyMs = (step.record.latencyMs ?? 0) + run.state.now - job.startedAt;
      endAttempt(run, step, event.result);
      return spend(run, event.result.usage);
    }
    case 'checked':
      return endCheck(run, endJob(run, event.job, 'check').request, event.problem);
    case 'notified':
      endJob(run, event.job, 'notify');
      return endNotice(run, event.problems);
    case 'signal': {
      const sender = readSender(event.payload);
      sender.token ??= event.token;
      if (sender.token !== undefined && run.receipts.has(sender.token)) return;
      return event.name === 'decide' ? decide(run, event.payload, sender) : control(run, event.name, sender);
    }
  }
}

/** Makes one move, and says whether there was one to make. */
function advance(run: Run, room: Room): boolean {
  const { phase } = run.state;
  if (phase === 'preparing' || phase === 'ended') return false;
  if (phase === 'draining' && run.slots === 0) run.state.phase = 'cleanup';
  const closing = run.closing.pop();
  if (closing) {
    closeStep(run, closing);
    return true;
  }
  const ready = isHalted(run) ? undefined : run.ready.pop();
  if (ready) {
    if (!hasStepEnded(ready.record)) beginStep(run, ready);
    return true;
  }
  const queued = room.bytes > 0 ? nextInQueue(run) : undefined;
  if (queued) {
    dispatch(run, queued, room);
    return true;
  }
  return run.root.open === 0 && wrapUp(run);
}

function wrapUp(run: Run): boolean {
  if (run.state.phase !== 'rolling_back') conclude(run);
  else if (run.undoing && !hasStepEnded(run.undoing.record)) return false;
  else if (!undoNext(run)) end(run);
  return true;
}
