/** Puts a checked revision into effect. */
import { expandArgs } from '../expression/index.js';
import type { Revised } from '../plan/compiled.js';
import { changedStep, type Diagnostic, isJsonObject, type JsonObject, own } from '../protocol.js';
import { revisionOf } from './feedback.js';
import { rememberGates } from './kept-gates.js';
import { mergePlan, type Merge } from './merge.js';
import { stepNames, tryField } from './names.js';
import { closeRequest, endReplan } from './requests.js';
import { findStep, invariant, iso, log, type Run, type Step } from './run.js';
import { buildIndexes } from './tree.js';

export interface Authorship {
  by: string | null;
  feedback: string | null;
  /** The author is a planner or an agent. */
  bound: boolean;
  redo?: ReadonlySet<Step>;
  samePlan?: boolean;
}

/** Gives what stands in the revision's way, or nothing once it is in effect. */
export function applyRevision(run: Run, revised: Revised, authorship: Authorship): Diagnostic[] {
  const { state } = run;
  const { by, feedback, bound, redo = new Set<Step>(), samePlan = false } = authorship;
  const named = { ...state.plan.named, ...revised.plan.named };
  const additive = revised.done || (bound && state.replan !== undefined && state.replan.reason !== 'failure');
  const merge: Merge = {
    revision: revisionOf(run) + 1,
    now: state.now,
    named,
    redo,
    additive,
    samePlan,
    conflicts: [],
    unlisted: [],
    added: [],
    changed: [],
    dropped: [],
  };
  for (const step of run.steps.values()) preserve(run, step, named);
  const { plan: root, records } = mergePlan(merge, run.root, revised.plan.root);
  if (merge.conflicts.length > 0) return merge.conflicts.map((message) => changedStep('steps', message));

  if (state.replan?.reason === 'failure') state.spent.replans++;
  endReplan(run, 'the plan was revised');
  const attemptsBefore = attemptsIn(run);
  const asking = [...run.requests.values()].flatMap(({ request }) => findStep(run, request.step_id ?? '') ?? []);
  const source = additive ? withEarlierSteps(revised.plan.source, state.plan.source) : revised.plan.source;
  state.plan = { ...revised.plan, source, root, named };
  state.environment = {
    ...revised.environment,
    storeId: state.environment.storeId,
    tools: { ...state.environment.tools, ...revised.environment.tools },
  };
  state.steps = records;
  for (const { record } of run.steps.values()) record.unlisted = undefined;
  for (const record of merge.unlisted) record.unlisted = true;
  state.bound = bound;
  state.criteria = [];
  state.judgedCriteria = {};
  state.rollingDone = revised.done || (samePlan && state.rollingDone);
  rememberGates(state, revised.plan.root, !bound);
  for (const { plan } of Object.values(named)) rememberGates(state, plan, true);
  Object.assign(run, buildIndexes(state));
  state.spent.formerAttempts += attemptsBefore - attemptsIn(run);
  for (const old of asking) {
    const step = run.steps.get(old.id);
    if (step?.record === old.record) step.requestId = old.requestId;
    else closeRequest(run, old, 'the plan was revised');
  }
  const { revision, added, changed, dropped } = merge;
  const body = { revision, by, feedback, added, changed, dropped };
  state.revisions.push({ ...body, at: iso(state.now) });
  log(run, { type: 'revision', ...body });
  return [];
}

/** A rolling round adds to the plan, so the plan that is shown keeps the rounds before it. */
function withEarlierSteps(source: JsonObject, earlier: JsonObject): JsonObject {
  const steps = [earlier.steps, source.steps].flat().filter(isJsonObject);
  return { ...source, steps: [...new Map(steps.map((step) => [step.id, step])).values()] };
}

function attemptsIn(run: Run): number {
  let attempts = 0;
  for (const { record } of run.steps.values()) attempts += record.attempts ?? 0;
  return attempts;
}

/** Pins down what finished work depends on, before the revision changes it under that work. */
function preserve(run: Run, step: Step, named: Merge['named']): void {
  const { spec, record, inner } = step;
  const { action, undo } = spec;
  if (inner && !record.items && 'name' in action && own(named, action.name)?.plan.digest !== inner.scope.plan.digest) {
    record.plan = inner.scope.plan;
  }
  if (!undo || inner || !(record.attempts ?? record.status === 'completed') || record.stage) return;
  const resolved = tryField('undo', () =>
    expandArgs(undo.args, { ...stepNames(run, step), output: record.output ?? null }),
  );
  if (!resolved.error) record.undoArgs ??= resolved.value;
}

/** Takes in the tools and named plans of a sub-plan that the planner has written. */
export function adoptSubPlan(run: Run, step: Step, { plan, environment }: Revised): void {
  const { state } = run;
  state.plan.named = { ...plan.named, ...state.plan.named };
  state.environment.tools = { ...environment.tools, ...state.environment.tools };
  step.record.plan = { ...plan.root, goal: invariant(step.record.goal, `the goal of ${step.id}`) };
  step.record.written = plan.source;
  rememberGates(state, plan.root, false);
}
