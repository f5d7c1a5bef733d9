/** Gives free slots to the steps that wait for one, in listed order. */
import { limits } from '../../limits/versioned.js';
import { stopIfSpent } from '../ending/budget.js';
import { cutShort, isHalted, mayFinish, mayGoOn } from '../ending/early.js';
import { bytesOfCall, type Capacity, hasTime, issue } from '../run/capacity.js';
import { freeSlots, invariant, type Run, type Step } from '../run/run.js';
import { mayShare } from '../sharing/eligible.js';
import { gather } from '../sharing/gather.js';
import { resolveArgs } from '../steps/arguments.js';
import { judge } from '../steps/judge.js';
import { claimKey } from '../steps/keys.js';
import { needsAnswer, settle } from '../steps/ledger.js';
import { effectOf } from '../steps/moves.js';
import type { FollowUp } from '../steps/phase.js';
import { isDoomed } from '../steps/standing.js';
import { has, Rule } from '../versions/rules.js';
import { setToWork, startBatch, startCall, startFollowUp } from './commands.js';
import { askAgain, spendPermission } from './doubt.js';
import { takeOverDoubt } from './heirs.js';
import { askForTurn, endTurn, throttleFor, throttlesOf } from './turns.js';

/** A step whose call may be made ahead keeps its place until the worker has said, which takes a moment at most. */
function firstQueued(run: Run): Step | undefined {
  const first = isHalted(run) ? undefined : run.queued.first((step) => step.record.phase.name === 'queued');
  return first && run.reserved.has(first.id) ? undefined : first;
}

/** The step that gets the next slot, if one is free. What follows from a call is part of it, and is never put off. */
export function nextInQueue(run: Run): Step | undefined {
  if (freeSlots(run) <= 0) return undefined;
  return run.following.first((step) => step.record.phase.name === 'following') ?? firstQueued(run);
}

/** Whether the run has moves to make that only a lack of capacity has put off. */
export function awaitsCapacity(run: Run): boolean {
  const hasCheck = run.unchecked.size > 0 && run.checking < limits.checksInFlight;
  return (
    hasCheck ||
    run.closing.length > 0 ||
    (!isHalted(run) && run.ready.peek() !== undefined) ||
    nextInQueue(run) !== undefined
  );
}

export function dispatch(run: Run, step: Step, capacity: Capacity): void {
  const { kind, record } = step;
  const next = record.phase.name === 'following' ? record.phase.next : undefined;
  if (next && next !== 'call') return follow(run, step, next, capacity);
  // A turn cannot be saved for later.
  if (next && (isHalted(run) || !mayGoOn(run, step) || isDoomed(step))) return endTurn(run, step, { granted: false });
  if (kind.call?.spendsTokens && stopIfSpent(run)) return;
  if (batchSize(run, step) > 1) return dispatchBatch(run, step, capacity);
  // The doubt may have arisen while this step waited for a decision or a slot.
  if (takeOverDoubt(run, step)) return askAgain(run, step);
  const problem = resolveArgs(run, step);
  if (problem) return judge(run, step, problem);
  setToWork(run, step);
  const throttle = next ? undefined : throttleFor(run, step);
  if (throttle) return issue(run, askForTurn(run, step, throttle), capacity);
  if (kind.call) clearForSending(run, step);
  if (mayShare(run, step)) return gather(run, step, capacity);
  const command = kind.call ? startCall(run, step) : kind.startJob?.(run, step);
  issue(run, invariant(command, 'the job of a queued step'), capacity);
}

/** The last word on a call before it goes out. */
function clearForSending(run: Run, step: Step): void {
  const { record } = step;
  spendPermission(record);
  // Admission has seen to it that this is another call than one that failed after taking effect.
  if (!needsAnswer(record)) settle(record);
  claimKey(run, step);
}

function follow(run: Run, step: Step, next: FollowUp, capacity: Capacity): void {
  if (!mayFinish(run, step)) return cutShort(run, step);
  setToWork(run, step);
  issue(run, startFollowUp(run, step, next), capacity);
}

function batchSize(run: Run, step: Step): number {
  const { spec, kind, index, group } = step;
  if (index === undefined || !kind.call || effectOf(run, step) === 'write' || throttlesOf(run, step)) return 1;
  return Math.min(spec.forEach?.batch ?? 1, group.open);
}

function dispatchBatch(run: Run, first: Step, capacity: Capacity): void {
  const size = batchSize(run, first);
  const steps: Step[] = [];
  let bytes = 0;
  const fits = (step: Step): boolean =>
    step.group === first.group &&
    steps.length < size &&
    bytes < limits.batchBytes &&
    (step === first || hasTime(capacity));
  for (let step: Step | undefined = first; step && fits(step); step = firstQueued(run)) {
    const problem = resolveArgs(run, step);
    if (problem && steps.length === 0) return judge(run, step, problem);
    // Its failure may stop the run, so it waits until this batch is on its way.
    if (problem) break;
    setToWork(run, step);
    if (has(run, Rule.batchesEndDoubts)) clearForSending(run, step);
    steps.push(step);
    bytes += bytesOfCall(step.record.attempt.args);
  }
  // The free slots are shared among the batches that are left, so that one large batch still runs side by side.
  const batchesLeft = Math.ceil(first.group.active / size);
  issue(run, startBatch(run, steps, Math.min(steps.length, Math.ceil(freeSlots(run) / batchesLeft))), capacity);
}
