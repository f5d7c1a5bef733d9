/** Undoes finished work, one call at a time, the last to finish first. An undo runs as a small step of its own. */
import type { CompiledStep } from '../../plan/compiled.js';
import { steererOf } from '../guard/steering.js';
import { invariant, type Run, type Step } from '../run/run.js';
import { hasInstances, indexPhase, newGroup, newStep } from '../run/tree.js';
import { isInDoubt, landedOf, renewKey, resultOf, setUndoRecord } from '../steps/ledger.js';
import { phases } from '../steps/phase.js';
import { type Attempt, hasCompleted, hasStepEnded, isUnderWay, newRecord } from '../steps/record.js';
import { attemptsOf } from '../steps/retry.js';

function needsUndo(step: Step): boolean {
  const { spec, record } = step;
  const { registered, fixed, record: undo } = record.ledger.undo ?? {};
  if (hasInstances(step) || (undo && hasStepEnded(undo)) || landedOf(record)?.handedOver) return false;
  if (hasCompleted(record) || landedOf(record)) return (fixed?.tool ?? spec.undo ?? registered) !== undefined;
  return spec.undo?.alsoFailed === true && attemptsOf(step) > 0;
}

function undoSpec({ spec, record }: Step): CompiledStep {
  const { id, description, undo } = spec;
  const base = { id, description, needs: [], digest: '', callDigest: '' };
  const { fixed } = record.ledger.undo ?? {};
  if (fixed?.tool !== undefined) return { ...base, action: { kind: 'tool', tool: fixed.tool }, args: fixed.args };
  if (undo) return { ...base, action: { kind: 'tool', tool: undo.tool }, args: undo.args };
  const { tool, effect } = invariant(record.ledger.undo?.registered, `the undo of ${id}`);
  return { ...base, action: { kind: 'tool', tool }, effect };
}

/** An approval covers only the undo that it showed. */
function givenToUndo({ spec, record }: Step): Attempt {
  const { fixed, registered } = record.ledger.undo ?? {};
  if (fixed?.tool !== undefined) return { approved: fixed.approved };
  // What a tool registered is data, and is the tool's own way of reversing a call that was allowed.
  return spec.undo ? { approved: record.attempt.approved } : { approved: true, args: registered?.args };
}

function undoStep(run: Run, step: Step): Step {
  const { record } = step;
  const given = givenToUndo(step);
  const own = record.ledger.undo?.record ?? newRecord();
  // Its key is that of the last undo, unless the call or the work has changed since.
  const { generation } = record.ledger.undo?.call ?? {};
  if (generation) renewKey(own, generation);
  own.attempt.args ??= given.args;
  setUndoRecord(record, own);
  const undo = newStep(run, step.id, undoSpec(step), own, newGroup(null, step.group.scope, 1));
  undo.undoes = step;
  // An approval that the guard had no part in does not speak for it.
  const isGuarded = !given.args && !record.attempt.steered && steererOf(run, undo) !== undefined;
  if (!own.attempt.quorums && !isGuarded) own.attempt.approved ??= given.approved;
  return undo;
}

/** Takes up the next undo, and says whether there was one. */
export function undoNext(run: Run): boolean {
  run.toUndo ??= [...run.steps.values()]
    .filter(needsUndo)
    .sort((a, b) => (resultOf(a.record).order ?? 0) - (resultOf(b.record).order ?? 0));
  const step = run.state.rollbackAborted ? undefined : run.toUndo.pop();
  run.undoing = step && undoStep(run, step);
  if (run.undoing) run.ready.push(run.undoing);
  return run.undoing !== undefined;
}

/** Finds the undo that was under way when a run was saved. */
export function resumeUndo(run: Run): void {
  const step = [...run.steps.values()].find(
    ({ record: { ledger } }) => ledger.undo?.record && isUnderWay(ledger.undo.record),
  );
  run.undoing = step && undoStep(run, step);
  if (run.undoing) indexPhase(run, run.undoing);
}

/** At a resume: an undo that did not complete is due again in the next rollback, and remembers its doubt. */
export function reopenUndos(run: Run): void {
  for (const { record } of run.steps.values()) {
    const undo = record.ledger.undo?.record;
    if (!undo || hasCompleted(undo)) continue;
    const attempt = { ...undo.attempt, count: 0, mayRepeat: undefined };
    setUndoRecord(record, isInDoubt(undo) ? { ...undo, phase: phases.pending, attempt } : undefined);
  }
  run.undoing = run.toUndo = undefined;
}
