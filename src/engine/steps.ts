/** The moves of one step between its stages. Every other file changes a step's stage through these. */
import type { CompiledStep } from '../plan/compiled.js';
import { type Effect, type EndedStepStatus, isAction, own, type StepError } from '../protocol.js';
import { doubtIn, markLost } from './outcomes.js';
import { hasStepEnded, log, type Group, type Run, type Step } from './run.js';
import type { Blame, FollowUp, Stage } from './state.js';
import { countEnded, countEstimate, giveTurns, indexStage } from './tree.js';

export function toolOf({ action }: CompiledStep): string | null {
  return action.kind === 'tool' ? action.tool : null;
}

/** What the worker calls for a step. To the worker and the policy, `llm` and `code` are names of tools. */
export function calleeOf(spec: CompiledStep): string | null {
  const { kind } = spec.action;
  return isAction(kind) ? kind : toolOf(spec);
}

export function effectOf(run: Run, { spec }: Step): Effect {
  const tool = toolOf(spec);
  return tool === null ? 'read' : (spec.effect ?? own(run.state.environment.tools, tool)?.effect ?? 'write');
}

export function setStage(run: Run, step: Step, stage: Stage | undefined, wakeAt?: number): void {
  const { record } = step;
  if (record.stage === 'sleeping') run.tally.sleeping--;
  record.stage = stage;
  if (record.wakeAt !== wakeAt) record.wakeAt = wakeAt;
  indexStage(run, step);
}

/** Queues what follows from a call that is over. */
export function followUp(run: Run, step: Step, what: FollowUp): void {
  step.record.followUp = what;
  setStage(run, step, 'following');
}

export function startStep(run: Run, { id, record, undoes }: Step): void {
  record.status = 'in_progress';
  if (record.startedAt !== undefined) return;
  record.startedAt = run.state.now;
  log(run, { type: undoes ? 'undo_started' : 'step_started', step_id: id });
}

export function endStep(run: Run, step: Step, status: EndedStepStatus, error?: StepError): void {
  const { record, group } = step;
  if (status === 'rejected' && record.stage === 'asking') record.declined = true;
  setStage(run, step, undefined);
  record.status = status;
  // A doubt outlasts the step, and whoever is asked about it next must be told why.
  const cause = error ?? (record.doubt ? record.error : undefined);
  if (cause ?? record.error) record.error = cause && { type: cause.type, message: cause.message };
  if (status !== 'skipped') {
    record.startedAt ??= run.state.now;
    record.finishedAt = run.state.now;
    record.finishOrder ??= run.state.events.length;
  }
  log(run, {
    type: step.undoes ? 'undo_ended' : 'step_ended',
    step_id: step.id,
    status,
    ...(record.error && { error: record.error }),
    ...(record.skipReason !== undefined && { skip_reason: record.skipReason }),
  });
  if (step.undoes) return;
  if (step.inner?.open) skipChildren(run, step, step.inner);
  if (doubtIn(step)) record.fatal = true;
  if (status === 'failed' || status === 'rejected') markLost(step);
  countEnded(run.tally, record);
  countEstimate(run.tally, step, -1);
  for (const dependent of step.dependents ?? []) if (--dependent.waitingOn === 0) group.line.push(dependent);
  if (step.hasTurn) group.active--;
  if (--group.open === 0 && group.owner) run.closing.push(group.owner);
  giveTurns(run, group);
}

export function skipStep(run: Run, step: Step, reason: string, blame?: Blame): void {
  const doubted = doubtIn(step);
  if (doubted) return endStep(run, step, 'failed', doubted.record.error);
  step.record.skipReason = reason;
  step.record.blame = blame;
  endStep(run, step, 'skipped');
}

/** A step that ends without opening again leaves nothing pending inside it. */
function skipChildren(run: Run, parent: Step, inner: Group): void {
  for (const child of inner.steps) if (!hasStepEnded(child.record)) skipStep(run, child, `${parent.id} did not run`);
}
