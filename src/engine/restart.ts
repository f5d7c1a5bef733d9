/** The records of steps that a revision starts again, or leaves behind. */
import { isUndone } from './outcomes.js';
import { hasStepEnded, type Step } from './run.js';
import type { StepRecord } from './state.js';

/** A step starts afresh, but must not forget a write that may have happened, or its idempotency key. */
export function freshRecord(merge: { revision: number; redo: ReadonlySet<Step> }, step: Step): StepRecord {
  const { spec, record } = step;
  const { generation, former, formerEdit } = record;
  const fresh: StepRecord = { status: 'pending', generation, former, formerEdit };
  if (record.args && (record.attempts !== undefined || (record.doubt && !former))) {
    fresh.former = { action: spec.action, args: record.plannedArgs ?? record.args };
    fresh.formerEdit = record.plannedArgs && record.args;
  }
  if (record.children ?? record.undo ?? record.hadWork) fresh.hadWork = true;
  if (record.doubt) Object.assign(fresh, { doubt: true, error: record.error });
  if (merge.redo.has(step) || isUndone(record)) return { ...fresh, generation: merge.revision };
  if (record.undo?.doubt) fresh.undo = { status: record.undo.status, doubt: true, error: record.undo.error };
  if (!record.tookEffect) return fresh;
  const { tookEffect, unsettled, output, registeredUndo, undoArgs, finishOrder, bytes } = record;
  return { ...fresh, tookEffect, unsettled, output, registeredUndo, undoArgs, finishOrder, bytes, error: record.error };
}

/** It stays in the report, where a rollback also finds it, and counts no more. */
export function supersededRecord(record: StepRecord, now: number): StepRecord {
  const children = record.children?.map((child) =>
    child.status === 'completed' ? child : supersededRecord(child, now),
  );
  const left: StepRecord = { ...record, children, superseded: true, stage: undefined, wakeAt: undefined };
  if (hasStepEnded(record)) return left;
  if (record.startedAt === undefined && !record.doubt)
    return { ...left, status: 'skipped', skipReason: 'a revision left it out' };
  const error = record.error ?? children?.find(({ status }) => status === 'failed')?.error;
  return { ...left, status: error ? 'failed' : 'cancelled', error, finishedAt: now };
}
