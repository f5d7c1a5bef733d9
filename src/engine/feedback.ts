/** What a planner is told about a run, and what its answer is checked against. */
import { limits } from '../limits.js';
import { shorten } from '../protocol/safe-text.js';
import { type Basis, emptyContext, type FeedbackContext, type Json } from '../protocol.js';
import { describeGoal } from './goal.js';
import { outputOf } from './names.js';
import { isBusy, isDone, someIn } from './outcomes.js';
import type { Group, Run, Step } from './run.js';
import type { Replan } from './state.js';
import { sizeOf } from './values.js';

export function revisionOf({ state }: Run): number {
  return Math.max(1, state.revisions.length);
}

export function baseContext(run: Run): FeedbackContext {
  return emptyContext(run.state.plan.root.id, revisionOf(run));
}

function windowOf({ state }: Run): number | null {
  return state.replan && state.replan.reason !== 'failure' ? (state.plan.settings.rolling?.window ?? null) : null;
}

export function contextFor(run: Run, { reason, feedback }: Replan): FeedbackContext {
  const { plan } = run.state;
  const context = {
    ...baseContext(run),
    reason,
    feedback,
    goal: describeGoal(plan.root.goal),
    plan: plan.source,
    window: windowOf(run),
    context: run.root.scope.inputs,
  };
  describeSteps(run.root, context);
  return context;
}

function describeSteps(group: Group, context: FeedbackContext): void {
  for (const step of group.steps) {
    const { status, error = null, attempts = 0 } = step.record;
    const about = { id: step.id, description: step.spec.description ?? null };
    if (status === 'completed') context.completed_steps.push({ ...about, result: outputOf(step) });
    else if (step.inner) describeSteps(step.inner, context);
    if (status === 'failed') context.failed_steps.push({ ...about, error, attempts });
    if (status === 'rejected') context.rejected_steps.push(about);
  }
}

/** A request is sent with every look at the run, so large results stand in it only by their start. */
export function abridged(context: FeedbackContext): FeedbackContext {
  const most = limits.resultInRequestCharacters;
  const cut = (result: Json): Json => (sizeOf(result, most) > most ? shorten(JSON.stringify(result), most) : result);
  return {
    ...context,
    completed_steps: context.completed_steps.map((step) => ({ ...step, result: cut(step.result) })),
  };
}

export function basisFor(run: Run, bound: boolean, redo: ReadonlySet<Step> = new Set()): Basis {
  const { plan, inputs } = run.state;
  const window = windowOf(run);
  const stays = (step: Step): boolean =>
    step.record.status === 'completed' || step.record.status === 'rejected' || isBusy(step);
  return {
    source: plan.source,
    inputs,
    kept: run.root.steps.filter((step) => window !== null || someIn(step, stays)).map(({ id }) => id),
    locked: lockedIn(run.root, redo),
    named: Object.fromEntries(Object.entries(plan.named).map(([name, { source }]) => [name, source])),
    bound,
    window,
  };
}

function lockedIn(group: Group, redo: ReadonlySet<Step>): Basis['locked'] {
  return group.steps.flatMap((step): Basis['locked'] => {
    if (step.index !== undefined || redo.has(step)) return [];
    if (isBusy(step) || isDone(step, redo)) return [[step.id, step.spec.digest]];
    return step.inner ? lockedIn(step.inner, redo) : [];
  });
}
