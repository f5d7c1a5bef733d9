/** Builds the indexes of a run from its state: all of them at once, or those of a step that has just opened. */
import type { CompiledPlan, CompiledStep } from '../plan/compiled.js';
import { own, type JsonObject } from '../protocol.js';
import { Queue } from './queue.js';
import {
  hasStepEnded,
  invariant,
  type Group,
  type Indexes,
  type Scope,
  type Step,
  type Tally,
  type Timer,
} from './run.js';
import type { RunState, StepRecord } from './state.js';

function listedBefore(a: Step, b: Step): boolean {
  for (let level = 0; ; level++) {
    const left = a.rank[level];
    const right = b.rank[level];
    if (left === undefined || right === undefined) return right !== undefined;
    if (left !== right) return left < right;
  }
}

export function newGroup(owner: Step | null, scope: Scope, width: number): Group {
  return { owner, scope, steps: [], width, active: 0, line: new Queue(listedBefore), open: 0, lost: 0, stopped: false };
}

function planGroup(owner: Step | null, plan: CompiledPlan, given: JsonObject): Group {
  const scope = { plan, inputs: { ...plan.inputs, ...given }, steps: new Map<string, Step>() };
  return newGroup(owner, scope, plan.order === 'listed' ? 1 : Infinity);
}

export function buildIndexes(state: RunState): Indexes {
  const indexes: Indexes = {
    root: planGroup(null, state.plan.root, state.inputs),
    steps: new Map(),
    ready: new Queue(listedBefore),
    queued: new Queue(listedBefore),
    following: new Queue(listedBefore),
    doubted: [],
    closing: [],
    timers: new Queue<Timer>((a, b) => a.at < b.at),
    tally: { ended: 0, sleeping: 0, bytes: 0, estimatedMs: 0, unestimated: 0, latencyMs: 0, timed: 0 },
  };
  addSteps(state, indexes, indexes.root, state.steps);
  return indexes;
}

/** The whole of a `for_each` step, as against one of its instances. */
export function isLoop({ spec, index }: Step): boolean {
  return spec.forEach !== undefined && index === undefined;
}

export function subPlanOf(state: RunState, { action }: CompiledStep, record: StepRecord): CompiledPlan | undefined {
  if (record.plan || action.kind !== 'plan') return record.plan;
  if ('inline' in action) return action.inline;
  return 'name' in action ? own(state.plan.named, action.name)?.plan : undefined;
}

/** Indexes the instances or sub-steps in a step's record. */
export function addChildren(state: RunState, indexes: Indexes, step: Step): void {
  const { spec, record } = step;
  const records = invariant(record.children, `the children of ${step.id}`);
  if (isLoop(step)) {
    const group = (step.inner = newGroup(step, step.group.scope, spec.forEach?.concurrency ?? Infinity));
    records.forEach((each, index) =>
      addStep(state, indexes, newStep(`${step.id}[${index}]`, each.spec ?? spec, each, group, index)),
    );
    for (const instance of group.steps) if (isWaiting(instance)) group.line.push(instance);
    giveTurns(indexes, group);
  } else {
    const plan = invariant(subPlanOf(state, spec, record), `the plan of ${step.id}`);
    addSteps(state, indexes, (step.inner = planGroup(step, plan, record.inputs ?? {})), records);
  }
  if (step.inner.open === 0 && record.stage === 'open') indexes.closing.push(step);
}

export function isLeftOut({ record, group: { owner } }: Step): boolean {
  return (record.superseded ?? record.unlisted) === true || (owner !== null && isLeftOut(owner));
}

function isWaiting({ record }: Step): boolean {
  return record.stage === undefined && !hasStepEnded(record);
}

function addSteps(state: RunState, indexes: Indexes, group: Group, records: StepRecord[]): void {
  const { scope, owner } = group;
  scope.plan.steps.forEach((spec, position) => {
    const record = invariant(records[position], `the record of ${spec.id}`);
    const step = newStep(owner ? `${owner.id}/${spec.id}` : spec.id, spec, record, group);
    scope.steps.set(spec.id, step);
    addStep(state, indexes, step);
  });
  for (const step of group.steps.filter(isWaiting)) {
    for (const name of step.spec.needs) {
      const need = invariant(scope.steps.get(name), `${name}, which ${step.id} needs,`);
      if (hasStepEnded(need.record)) continue;
      (need.dependents ??= []).push(step);
      step.waitingOn++;
    }
    if (step.waitingOn === 0) group.line.push(step);
  }
  giveTurns(indexes, group);
}

/** A step that is to be the next of its group. */
export function newStep(id: string, spec: CompiledStep, record: StepRecord, group: Group, index?: number): Step {
  const { owner, steps } = group;
  return {
    id,
    spec,
    record,
    group,
    index,
    rank: owner ? owner.rank.concat(steps.length) : [steps.length],
    always: spec.runIf === 'always' || owner?.always === true,
    hasTurn: record.stage !== undefined,
    waitingOn: 0,
    dependents: undefined,
    requestId: null,
    inner: undefined,
    undoes: undefined,
  };
}

function addStep(state: RunState, indexes: Indexes, step: Step): void {
  const { record, group } = step;
  indexes.steps.set(step.id, step);
  group.steps.push(step);
  if (step.hasTurn) group.active++;
  if (record.loss) group.lost++;
  if (record.doubt) indexes.doubted.push(step);
  indexes.tally.bytes += record.bytes ?? 0;
  if (hasStepEnded(record)) {
    countEnded(indexes.tally, record);
  } else {
    group.open++;
    countEstimate(indexes.tally, step, 1);
    indexStage(indexes, step);
  }
  if (record.children) addChildren(state, indexes, step);
}

/** Enters a step into the queues that its stage calls for. */
export function indexStage(indexes: Indexes, step: Step): void {
  const { stage, wakeAt } = step.record;
  if (stage === 'sleeping') indexes.tally.sleeping++;
  if (stage === 'queued') indexes.queued.push(step);
  if (stage === 'following') indexes.following.push(step);
  if (stage === 'turn') indexes.ready.push(step);
  if (wakeAt !== undefined) indexes.timers.push({ at: wakeAt, step });
}

/** A step that has opened is no work of its own: its children are. */
export function countEstimate(tally: Tally, { spec, record }: Step, sign: 1 | -1): void {
  if (record.children) return;
  if (spec.estimateMs === undefined) tally.unestimated += sign;
  else tally.estimatedMs += sign * spec.estimateMs;
}

export function countEnded(tally: Tally, record: StepRecord): void {
  tally.ended++;
  if (record.latencyMs === undefined) return;
  tally.latencyMs += record.latencyMs;
  tally.timed++;
}

/** Lets the first steps in a group's line begin, as far as its width allows. */
export function giveTurns(indexes: Indexes, group: Group): void {
  if (group.owner && group.owner.record.stage !== 'open') return;
  while (group.active < group.width) {
    const step = group.line.pop();
    if (!step) return;
    if (hasStepEnded(step.record)) continue;
    step.hasTurn = true;
    group.active++;
    indexes.ready.push(step);
  }
}
