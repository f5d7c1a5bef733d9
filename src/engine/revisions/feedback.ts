/** What a planner is told about a run. */
import { limits } from '../../limits/versioned.js';
import { shorten } from '../../protocol/safe-text.js';
import { emptyContext, type FeedbackContext, type Json, type JsonObject } from '../../protocol.js';
import { describeGoal } from '../ending/goal.js';
import { outputOf } from '../run/names.js';
import { type Group, revisionOf, type Run } from '../run/run.js';
import type { Replan } from '../run/state.js';
import { sizeOf } from '../run/values.js';
import { errorOf } from '../steps/ledger.js';
import { toolOf } from '../steps/moves.js';
import { hasCompleted, isSuperseded, statusOfStep } from '../steps/record.js';
import { attemptsOf } from '../steps/retry.js';
import { has, Rule } from '../versions/rules.js';
import { windowOf } from './baseline.js';

export function baseContext(run: Run): FeedbackContext {
  return emptyContext(run.state.plan.root.id, revisionOf(run));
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
  describeSteps(run, run.root, context);
  const written = has(run, Rule.writtenPlansAreTold) ? writtenPlans(run.root) : [];
  return written.length > 0 ? { ...context, written_plans: Object.fromEntries(written) } : context;
}

/** A loop's instances are left out: a revision has one sub-plan for them all, so it could keep none of theirs. */
function writtenPlans({ steps }: Group): [string, JsonObject][] {
  return steps.flatMap(({ id, index, record, inner }): [string, JsonObject][] => {
    if (index !== undefined || hasCompleted(record) || isSuperseded(record)) return [];
    const inside = inner ? writtenPlans(inner) : [];
    return record.inside?.written ? [[id, record.inside.written], ...inside] : inside;
  });
}

function describeSteps(run: Run, group: Group, context: FeedbackContext): void {
  for (const step of group.steps) {
    const { id, spec, record } = step;
    const status = statusOfStep(record);
    if (spec.role === 'turn' && status === 'completed') continue;
    const isFull = has(run, Rule.plannersSeeCalls);
    const call = isFull && { tool: toolOf(spec), args: abridgedArgs(record.attempt.args ?? spec.args ?? {}) };
    const about = { id, description: spec.description ?? null, ...call };
    if (status === 'completed') context.completed_steps.push({ ...about, result: outputOf(step) });
    else if (step.inner) describeSteps(run, step.inner, context);
    if (status === 'failed')
      context.failed_steps.push({ ...about, error: errorOf(step.record) ?? null, attempts: attemptsOf(step) });
    if (status === 'rejected')
      context.rejected_steps.push({ ...about, ...(isFull && { reason: record.attempt.reason ?? null }) });
  }
}

function cut(value: Json): Json {
  const most = limits.resultInRequestCharacters;
  return sizeOf(value, most) > most ? shorten(JSON.stringify(value), most) : value;
}

function abridgedArgs(args: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, cut(value)]));
}

/** A request is sent with every look at the run, so large results stand in it only by their start. */
export function abridged(context: FeedbackContext): FeedbackContext {
  return {
    ...context,
    completed_steps: context.completed_steps.map((step) => ({ ...step, result: cut(step.result) })),
  };
}
