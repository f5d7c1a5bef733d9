/** Builds the indexes of a run from its state. */
import type { CompiledStep } from '../plan/compiled.js';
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
    const [left, right] = [a.rank[level], b.rank[level]];
    if (left === undefined || right === undefined) return right !== undefined;
    if (left !== right) return left < right;
  }
}

function newGroup(width: number): Group {
  return { steps: [], width, active: 0, line: new Queue(listedBefore), open: 0 };
}

export function buildIndexes(state: RunState): Indexes {
  const { root: plan } = state.plan;
  const indexes: Indexes = {
    scope: { plan, inputs: { ...plan.inputs, ...state.inputs }, steps: new Map() },
    root: newGroup(plan.order === 'listed' ? 1 : Infinity),
    steps: new Map(),
    ready: new Queue(listedBefore),
    queued: new Queue(listedBefore),
    timers: new Queue<Timer>((a, b) => a.at < b.at),
    tally: { ended: 0, sleeping: 0, bytes: 0, estimatedMs: 0, unestimated: 0, latencyMs: 0, timed: 0 },
  };
  addSteps(indexes, indexes.scope, indexes.root, state.steps);
  return indexes;
}

function addSteps(indexes: Indexes, scope: Scope, group: Group, records: StepRecord[]): void {
  scope.plan.steps.forEach((spec, position) => {
    const record = invariant(records[position], `the record of ${spec.id}`);
    scope.steps.set(spec.id, addStep(indexes, { id: spec.id, spec, record, rank: [position], scope, group }));
  });
  for (const step of group.steps) {
    if (hasStepEnded(step.record) || step.record.stage) continue;
    for (const name of step.spec.needs) {
      const need = invariant(scope.steps.get(name), `${name}, which ${step.id} needs,`);
      if (hasStepEnded(need.record)) continue;
      need.dependents.push(step);
      step.waitingOn++;
    }
    if (step.waitingOn === 0) group.line.push(step);
  }
  giveTurns(indexes, group);
}

type Place = Pick<Step, 'id' | 'spec' | 'record' | 'rank' | 'scope' | 'group'>;

function addStep(indexes: Indexes, { id, spec, record, rank, scope, group }: Place): Step {
  const hasTurn = record.stage !== undefined;
  const step: Step = {
    id,
    spec,
    record,
    rank,
    scope,
    group,
    waitingOn: 0,
    dependents: [],
    hasTurn,
    always: spec.runIf === 'always',
    requestId: null,
  };
  indexes.steps.set(id, step);
  group.steps.push(step);
  if (hasTurn) group.active++;
  indexes.tally.bytes += record.bytes ?? 0;
  if (hasStepEnded(record)) {
    countEnded(indexes.tally, record);
  } else {
    group.open++;
    countEstimate(indexes.tally, spec, 1);
  }
  return step;
}

export function countEstimate(tally: Tally, spec: CompiledStep, sign: 1 | -1): void {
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
  while (group.active < group.width) {
    const step = group.line.pop();
    if (!step) return;
    if (hasStepEnded(step.record)) continue;
    step.hasTurn = true;
    group.active++;
    indexes.ready.push(step);
  }
}
