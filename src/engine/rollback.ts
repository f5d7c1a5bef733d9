/** Undoes finished work, one call at a time, the last to finish first. An undo runs as a small step of its own. */
import type { CompiledStep } from '../plan/compiled.js';
import { hasStepEnded, invariant, type Run, type Step } from './run.js';
import type { StepRecord } from './state.js';
import { indexStage, isLoop, newGroup, newStep } from './tree.js';

function needsUndo(step: Step): boolean {
  const { spec, record } = step;
  if (isLoop(step) || (record.undo && hasStepEnded(record.undo))) return false;
  if (record.status === 'completed' || record.tookEffect)
    return spec.undo !== undefined || record.registeredUndo !== undefined;
  return spec.undo?.alsoFailed === true && (record.attempts ?? 0) > 0;
}

function undoSpec({ spec, record }: Step): CompiledStep {
  const { id, description, undo } = spec;
  const base = { id, description, needs: [], digest: '', callDigest: '' };
  if (undo) return { ...base, action: { kind: 'tool', tool: undo.tool }, args: undo.args };
  const { tool, effect } = invariant(record.registeredUndo, `the undo of ${id}`);
  return { ...base, action: { kind: 'tool', tool }, effect };
}

function undoStep(step: Step): Step {
  const { spec, record } = step;
  // What a tool registered is data, and is the tool's own way of reversing a call that was allowed.
  const given: Partial<StepRecord> = spec.undo
    ? { approved: record.approved }
    : { approved: true, args: record.registeredUndo?.args };
  record.undo = { status: 'pending', ...given, ...record.undo };
  const undo = newStep(step.id, undoSpec(step), record.undo, newGroup(null, step.group.scope, 1));
  undo.undoes = step;
  return undo;
}

/** Takes up the next undo, and says whether there was one. */
export function undoNext(run: Run): boolean {
  run.toUndo ??= [...run.steps.values()]
    .filter(needsUndo)
    .sort((a, b) => (a.record.finishOrder ?? 0) - (b.record.finishOrder ?? 0));
  const step = run.state.rollbackAborted ? undefined : run.toUndo.pop();
  run.undoing = step && undoStep(step);
  if (run.undoing) run.ready.push(run.undoing);
  return run.undoing !== undefined;
}

/** Finds the undo that was under way when a run was saved. */
export function resumeUndo(run: Run): void {
  const step = [...run.steps.values()].find(({ record }) => record.undo?.stage !== undefined);
  run.undoing = step && undoStep(step);
  if (run.undoing) indexStage(run, run.undoing);
}
