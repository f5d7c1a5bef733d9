/**
 * What a revision makes of the rounds of a `repeat`. Each built on the one before, so those behind one that runs again
 * are dropped. One whose write is in doubt, or was not undone with the rest, waits in its place, and asks in its turn.
 */
import type { CompiledStep } from '../../plan/compiled.js';
import type { Step } from '../run/run.js';
import { withAncestors } from '../run/tree.js';
import { isInDoubt, landedOf, leaveUnsettled, takeEffect } from '../steps/ledger.js';
import { effectOf } from '../steps/moves.js';
import { someIn } from '../steps/outcomes.js';
import { hasCompleted, isSuperseded, isUndone, type StepRecord } from '../steps/record.js';
import { isDone } from '../steps/standing.js';
import { carryInstance, type Merge } from './merge.js';
import { recordForNewWork, restartedRecord, restartedWithChildren } from './restart.js';

function standsInTheWay(merge: Merge, step: Step): boolean {
  const { record } = step;
  const landed = landedOf(record);
  const isRedone = withAncestors(step).some((each) => merge.redo.has(each));
  const isWrite = effectOf(merge.run, step) === 'write' || landed?.state === 'unsettled';
  const hasLanded = landed ? !landed.handedOver : hasCompleted(record) && !step.inner;
  return hasLanded && isWrite && !isUndone(record) && !isRedone;
}

function hasQuestion(merge: Merge, round: Step): boolean {
  return someIn(round, (step) => isInDoubt(step.record) || standsInTheWay(merge, step));
}

/** A write that a person has completed has taken effect like one that returned. */
function questioned(step: Step): StepRecord {
  const record = { ...step.record };
  takeEffect(record);
  const fresh = restartedRecord({ ...step, record });
  leaveUnsettled(fresh, 'It belongs to rounds that were undone, and was not undone with them.');
  return fresh;
}

/** All of it is new work, but for its questions. */
function waitingRecord(merge: Merge, step: Step): StepRecord {
  const { record, inner } = step;
  if (isSuperseded(record) && step.index === undefined) return record;
  if (inner && hasQuestion(merge, step)) {
    const inside = step.kind.children?.setAside?.(merge, step) ?? {
      ...record.inside,
      children: inner.steps.map((child) => waitingRecord(merge, child)),
    };
    const fresh = restartedWithChildren(merge.run, step, inside);
    return { ...fresh, spec: record.spec, leftOut: step.index === undefined ? record.leftOut : undefined };
  }
  const fresh = standsInTheWay(merge, step) ? questioned(step) : recordForNewWork(step, merge.revision);
  return { ...fresh, leftOut: step.index === undefined ? record.leftOut : undefined };
}

export function carryRounds(merge: Merge, rounds: Step[], next: CompiledStep): StepRecord[] {
  const again = rounds.findIndex((round) => !isDone(round, merge.redo));
  const end = again < 0 ? rounds.length : again + 1;
  const later = rounds.slice(end);
  const waiting = later.slice(0, later.findLastIndex((round) => hasQuestion(merge, round)) + 1);
  return [
    ...rounds.slice(0, end).map((round) => carryInstance(merge, round, next)),
    ...waiting.map((round) => {
      const record = waitingRecord(merge, round);
      // The steps that it keeps inside are those of its own sub-plan, until its turn is the next.
      return record.inside && round.spec.digest !== next.digest ? { ...record, spec: round.spec } : record;
    }),
  ];
}
