/**
 * Lays a revised plan over the steps of a run. It builds new records and leaves the old ones as they are. A step is
 * kept, restarted, started over as new work, superseded or dropped, or its change is a conflict.
 */
import type { CheckedPlan, CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import { changedFields, finishedStepRefusal } from '../../protocol/step-changes.js';
import { quorumKey, type RevisionRecord } from '../../protocol.js';
import { holdsLock } from '../locks/claims.js';
import { changesLock, heldLockRefusal } from '../locks/revising.js';
import type { Group, Run, Step } from '../run/run.js';
import { hasInstances } from '../run/tree.js';
import { isInDoubt, landedOf, ledgerFrom } from '../steps/ledger.js';
import { isExcused, someIn } from '../steps/outcomes.js';
import {
  hasCompleted,
  hasStepEnded,
  isDeclined,
  isSuperseded,
  isUndone,
  newRecord,
  statusOfStep,
  type StepRecord,
} from '../steps/record.js';
import { isBusy, isDone } from '../steps/standing.js';
import { has, Rule } from '../versions/rules.js';
import { neverReady } from './cycles.js';
import { restartedRecord, recordForNewWork, restartedWithChildren, supersededRecord } from './restart.js';

export interface Merge extends Pick<RevisionRecord, 'added' | 'changed' | 'dropped'> {
  run: Run;
  revision: number;
  named: CheckedPlan['named'];
  /** What `--from` has asked for. */
  redo: ReadonlySet<Step>;
  /** Finished steps that ran after work which this resume runs again. */
  stale: ReadonlySet<Step>;
  /** Steps that are left out stay as they are: the revision only adds. */
  additive: boolean;
  /** The plan is the same, so nothing counts as left out. */
  samePlan: boolean;
  conflicts: string[];
  warnings: { step_id: string; message: string }[];
  /** The stale steps that keep their result. */
  keptStale: string[];
  /** A step that failed, and counts, is left out. */
  dropsFailure: boolean;
  /** The records of the steps that stay without being listed. */
  unlisted: StepRecord[];
}

export interface Entry {
  spec: CompiledStep;
  record: StepRecord;
}

/** Gives the plan with the steps that stay put before those it lists, and a record for each. */
export function mergePlan(merge: Merge, old: Group, plan: CompiledPlan): { plan: CompiledPlan; records: StepRecord[] } {
  const listed = new Set(plan.steps.map(({ id }) => id));
  const needed = new Set(plan.steps.flatMap(({ needs }) => needs));
  const address = (id: string): string => (old.owner ? `${old.owner.id}/${id}` : id);
  const entries = [
    ...old.steps
      .filter(({ spec }) => !listed.has(spec.id))
      .flatMap((step) => leaveOut(merge, step, needed.has(step.spec.id)) ?? []),
    ...plan.steps.map((spec): Entry => {
      const step = old.scope.steps.get(spec.id);
      if (!step) merge.added.push(address(spec.id));
      else if (isChange(merge, step, spec)) merge.changed.push(step.id);
      return step ? carry(merge, step, spec) : { spec, record: newRecord(ledgerFrom(merge.revision)) };
    }),
  ];
  for (const { spec, record } of entries) if (!listed.has(spec.id)) merge.unlisted.push(record);
  const present = new Set(entries.map(({ spec }) => spec.id));
  const steps = entries.map(({ spec }) => {
    const gone = spec.needs.find((need) => !present.has(need));
    if (gone === undefined) return spec;
    if (listed.has(spec.id) && !old.scope.steps.has(spec.id))
      merge.conflicts.push(`"${address(spec.id)}" needs "${gone}", which is no longer in the run.`);
    return { ...spec, needs: spec.needs.filter((need) => present.has(need)) };
  });
  const records = entries.map(({ record }) => record);
  if (has(merge.run, Rule.mergedCyclesAreRefused) && entries.length > listed.size) {
    const stuck = neverReady(steps.filter((_, at) => records[at]?.phase.name === 'pending'));
    for (const { id } of stuck.filter((spec) => !listed.has(spec.id)))
      merge.conflicts.push(
        `"${address(id)}" must run again, and its needs make a cycle with this plan's. List it too.`,
      );
  }
  return { plan: { ...plan, steps }, records };
}

function isChange(merge: Merge, step: Step, spec: CompiledStep): boolean {
  if (step.spec.digest === spec.digest) return false;
  const isByField = has(merge.run, Rule.finishedWorkByField) && isDone(step, merge.redo);
  return !isByField || changedFields(step.spec, spec).length > 0;
}

/** The instances of a loop have one sub-plan, so a change inside it is one conflict. */
function refuseChange(merge: Merge, step: Step, spec: CompiledStep): void {
  if (!has(merge.run, Rule.finishedWorkByField))
    return void merge.conflicts.push(`"${step.id}" has completed, and cannot be changed.`);
  merge.conflicts.push(finishedStepRefusal(step.id.replace(/\[\d+\]/g, '[…]'), changedFields(step.spec, spec)));
}

function restart(merge: Merge, step: Step): StepRecord {
  return isUndone(step.record) ? recordForNewWork(step, merge.revision) : restartedRecord(step);
}

export function hasRedo(merge: Merge, step: Step): boolean {
  return someIn(step, (each) => merge.redo.has(each));
}

function isRejected(record: StepRecord): boolean {
  return statusOfStep(record) === 'rejected';
}

/** What becomes of a step that the revision does not list. */
function leaveOut(merge: Merge, step: Step, needed: boolean): Entry | undefined {
  const { spec, record } = step;
  const kept = { spec, record };
  if (isSuperseded(record) && !hasRedo(merge, step)) return kept;
  if (merge.additive || isDone(step, merge.redo) || someIn(step, isBusy)) return kept;
  // Work that was undone comes back if a listed step needs it.
  if (merge.samePlan || (needed && hasCompleted(record))) return carry(merge, step, spec);
  if (isRejected(record) && !merge.redo.has(step)) return kept;
  merge.dropped.push(step.id);
  merge.dropsFailure ||= hasFailure(step);
  return someIn(step, leftTraces) ? { spec, record: supersededRecord(record, merge.run.state.now) } : undefined;
}

function hasFailure(step: Step): boolean {
  if (isSuperseded(step.record) || isExcused(step)) return false;
  return statusOfStep(step.record) === 'failed' || (step.inner?.steps.some(hasFailure) ?? false);
}

/** A step that has only polled has made calls, though its count is 0. One that has taken a doubt over has made none. */
function leftTraces({ record }: Step): boolean {
  const { attempt, ledger } = record;
  const hasOutcome = ['completed', 'failed', 'rejected'].includes(statusOfStep(record));
  return hasOutcome || isInDoubt(record) || (attempt.count ?? ledger.call ?? ledger.hadWork) !== undefined;
}

/** What becomes of a step that the revision lists again. */
export function carry(merge: Merge, step: Step, spec: CompiledStep): Entry {
  const entry = fateOf(merge, step, spec);
  const countsAgain = isSuperseded(entry.record) && has(merge.run, Rule.relistedStepsCount);
  return countsAgain ? { ...entry, record: { ...entry.record, leftOut: undefined } } : entry;
}

/** Finished instances stay as they ran, while the rest take the change. */
export function carryInstance(merge: Merge, instance: Step, next: CompiledStep): StepRecord {
  const { spec, record } = carry(merge, instance, next);
  return spec.digest === next.digest ? record : { ...record, spec };
}

/** The first case that fits decides. */
function fateOf(merge: Merge, step: Step, spec: CompiledStep): Entry {
  const { record } = step;
  const kept = { spec: step.spec, record };
  const changed = spec.digest !== step.spec.digest;
  if (merge.redo.has(step)) return { spec, record: startOver(merge, step) };
  if (isDone(step, merge.redo)) {
    // The finished instances of a loop stay as they ran, while the rest take the change.
    if (step.index === undefined && isChange(merge, step, spec)) refuseChange(merge, step, spec);
    else if (merge.stale.has(step) && spec.rerun) return { spec, record: startOver(merge, step) };
    else if (merge.stale.has(step)) merge.keptStale.push(step.id);
    return kept;
  }
  if (isBusy(step)) {
    if (changed) merge.conflicts.push(`"${step.id}" has a call in flight or in doubt, and cannot be changed.`);
    return kept;
  }
  if (holdsLock(step) && changesLock(merge, step, spec)) {
    merge.conflicts.push(heldLockRefusal(step, 'lock'));
    return kept;
  }
  // A person's no stands.
  if (isDeclined(record) && !hasRedo(merge, step)) return kept;
  // Its children each have their own fate, unless it waits unchanged: at its gate, for its lock, or between rounds.
  const waitsItself = ['asking', 'locking', 'sleeping'].includes(record.phase.name);
  if (step.inner && (changed || !waitsItself)) return carryChildren(merge, step, step.inner, spec);
  if (isRejected(record)) return kept;
  // A timer or a request goes on, unless the step has changed.
  const isWaiting = !hasStepEnded(record) && record.attempt.startedAt !== undefined;
  return { spec, record: isWaiting && !changed ? record : restart(merge, step) };
}

/** A fresh record has no children, and so cannot remember the doubt of one. */
function startOver(merge: Merge, step: Step): StepRecord {
  if (step.inner?.steps.some((child) => someIn(child, ({ record }) => isInDoubt(record))))
    merge.conflicts.push(`"${step.id}" holds a write in doubt. Resume it as it is and answer for that write first.`);
  return recordForNewWork(step, merge.revision);
}

function mustBeKept(merge: Merge, step: Step): boolean {
  const { record } = step;
  const undo = record.ledger.undo?.record;
  const hasWritten = landedOf(record) && !(isUndone(record) && has(merge.run, Rule.undoneLoopsStartOver));
  const mayHaveWritten = isInDoubt(record) || Boolean(hasWritten) || (undo !== undefined && isInDoubt(undo));
  return mayHaveWritten || isDone(step, merge.redo) || isBusy(step) || isRejected(record);
}

/** A loop's instances each pass its gate. Any other step passes it before it opens. */
function gainsGate(merge: Merge, step: Step, { approval }: CompiledStep): boolean {
  if (!approval || hasInstances(step)) return false;
  const before = step.spec.approval;
  const { approved, quorums = [] } = step.record.attempt;
  const wanted = approval.quorum && quorumKey(approval.quorum);
  const isAsBefore = before?.quorum && before.when === approval.when && quorumKey(before.quorum) === wanted;
  if (wanted !== undefined && !isAsBefore && !quorums.map(quorumKey).includes(wanted)) return true;
  return !approved && has(merge.run, Rule.addedGatesAsk) && (!before || before.when !== approval.when);
}

function carryChildren(merge: Merge, step: Step, inner: Group, spec: CompiledStep): Entry {
  const { record, kind } = step;
  const isSameKind = merge.run.kindOf(spec, step.index !== undefined) === kind;
  const carrying = isSameKind ? kind.children?.carry(merge, step, inner, spec) : undefined;
  const hasWorkToKeep = (): boolean => record.attempt.fatal ?? someIn(step, (each) => mustBeKept(merge, each));
  const isGated = gainsGate(merge, step, spec);
  const isLocked = !hasInstances(step) && changesLock(merge, step, spec);
  const goesOn = record.phase.name === 'open' && carrying?.goesOn === true && !isGated && !isLocked;
  const change = isGated ? 'gate' : isLocked ? 'lock' : 'arguments';
  // To start again it would let go, with its work half done.
  if (holdsLock(step) && record.phase.name === 'open' && !(goesOn && carrying.fits))
    merge.conflicts.push(heldLockRefusal(step, carrying?.fits ? change : 'action'));
  if (!carrying?.fits && !hasWorkToKeep()) {
    const fresh = restart(merge, step);
    return { spec, record: { ...fresh, ledger: ledgerFrom(merge.revision, fresh.ledger) } };
  }
  if (!carrying?.merge) {
    const refusal =
      'holds work that must be kept, so it cannot become another kind of step. Give the new step a new id.';
    merge.conflicts.push(`"${step.id}" ${carrying?.refusal ?? refusal}`);
    return { spec: step.spec, record };
  }
  if (!carrying.fits && has(merge.run, Rule.keptWorkIsTold)) {
    const message = `${step.id} holds work that must be kept, so it keeps its old list. To use another, give the step a new id, or resume --from it.`;
    merge.warnings.push({ step_id: step.id, message });
  }
  if (goesOn) {
    const attempt = { ...record.attempt, loss: undefined, stopped: undefined };
    if (attempt.approved && spec.callDigest !== step.spec.callDigest) attempt.outgrown = true;
    return { spec, record: { ...record, attempt, inside: carrying.merge() } };
  }
  if (someIn(step, isBusy))
    merge.conflicts.push(`"${step.id}" has a call in flight or in doubt, and its ${change} cannot be changed.`);
  return { spec, record: restartedWithChildren(merge.run, step, carrying.merge()) };
}
