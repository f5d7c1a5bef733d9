/** Builds the indexes of a run from its state: all of them at once, or those of a step's new children. */
import type { CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import type { JsonObject } from '../../protocol.js';
import type { KindOf, Nesting } from '../kinds/kind.js';
import { lastCallOf, writeTexts } from '../steps/call-text.js';
import { isInDoubt, landedOf } from '../steps/ledger.js';
import { deadlineOf } from '../steps/phase.js';
import { hasStepEnded, isSuperseded, isUnderWay, type StepRecord } from '../steps/record.js';
import { Queue } from './queue.js';
import { type Group, type Indexes, invariant, type Scope, type Step, type Tally, type Timer } from './run.js';
import type { RunState } from './state.js';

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

export function planGroup(owner: Step | null, plan: CompiledPlan, given: JsonObject): Group {
  const scope = { plan, inputs: { ...plan.inputs, ...given }, steps: new Map<string, Step>() };
  return newGroup(owner, scope, plan.order === 'listed' ? 1 : Infinity);
}

export function buildIndexes(state: RunState, kindOf: KindOf): Indexes {
  const indexes: Indexes = {
    kindOf,
    root: planGroup(null, state.plan.root, state.inputs),
    steps: new Map(),
    ready: new Queue(listedBefore),
    queued: new Queue(listedBefore),
    following: new Queue(listedBefore),
    claims: new Map(),
    claimLines: new Map(),
    doubted: [],
    formerWrites: new Map(),
    closing: [],
    timers: new Queue<Timer>((a, b) => a.at < b.at),
    overdue: [],
    tally: { ended: 0, sleeping: 0, bytes: 0, estimatedMs: 0, unestimated: 0, latencyMs: 0, timed: 0 },
    models: new Set(),
  };
  addSteps(state, indexes, indexes.root, state.steps);
  return indexes;
}

/** The whole of a loop, as against one of its instances. */
export function hasInstances({ kind }: Step): boolean {
  return kind.children?.instances !== undefined;
}

/** For a round of a `repeat`. */
export function sequenceAround({ group }: Step): NonNullable<Nesting['instances']>['sequence'] {
  return group.owner?.kind.children?.instances?.sequence;
}

export function roundBefore(step: Step): Step | undefined {
  return sequenceAround(step) && step.group.steps[(step.index ?? 0) - 1];
}

/** The step, then the steps that it is inside of. */
export function withAncestors(step: Step): Step[] {
  const { owner } = step.group;
  return owner ? [step, ...withAncestors(owner)] : [step];
}

export function isLeftOut({ record, group: { owner } }: Step): boolean {
  return record.leftOut !== undefined || (owner !== null && isLeftOut(owner));
}

/** Indexes those children in a step's record that are not indexed yet. */
export function indexChildren(state: RunState, indexes: Indexes, step: Step): void {
  const { kind, record } = step;
  const group = (step.inner ??= invariant(kind.children, `the children of ${step.id}`).group(state, step));
  const records = record.inside?.children ?? [];
  if (hasInstances(step)) addInstances(state, indexes, step, group, records);
  else addSteps(state, indexes, group, records);
  if (group.open === 0 && record.phase.name === 'open') indexes.closing.push(step);
}

function addInstances(state: RunState, indexes: Indexes, loop: Step, group: Group, records: StepRecord[]): void {
  for (const record of records.slice(group.steps.length)) {
    const index = group.steps.length;
    const instance = newStep(indexes, `${loop.id}[${index}]`, record.spec ?? loop.spec, record, group, index);
    addStep(state, indexes, instance);
    if (record.phase.name === 'pending') group.line.push(instance);
  }
  giveTurns(indexes, group);
}

function addSteps(state: RunState, indexes: Indexes, group: Group, records: StepRecord[]): void {
  const { scope, owner } = group;
  const added = scope.plan.steps.slice(group.steps.length).map((spec) => {
    const record = invariant(records[group.steps.length], `the record of ${spec.id}`);
    const step = newStep(indexes, owner ? `${owner.id}/${spec.id}` : spec.id, spec, record, group);
    scope.steps.set(spec.id, step);
    addStep(state, indexes, step);
    return step;
  });
  for (const step of added) {
    if (step.record.phase.name !== 'pending') continue;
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
export function newStep(
  { kindOf }: Indexes,
  id: string,
  spec: CompiledStep,
  record: StepRecord,
  group: Group,
  index?: number,
): Step {
  const { owner, steps } = group;
  return {
    id,
    spec,
    kind: kindOf(spec, index !== undefined),
    record,
    group,
    index,
    rank: owner ? owner.rank.concat(steps.length) : [steps.length],
    always: spec.runIf === 'always' || owner?.always === true,
    hasTurn: isUnderWay(record),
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
  const model = step.kind.model?.(step.spec.action);
  if (model) indexes.models.add(model);
  if (step.hasTurn) group.active++;
  if (record.attempt.loss) group.lost++;
  if (isInDoubt(record)) indexes.doubted.push(step);
  indexFormerWrite(state, indexes, step);
  indexes.tally.bytes += record.bytes ?? 0;
  if (hasStepEnded(record)) {
    countEnded(indexes.tally, record);
  } else {
    group.open++;
    countEstimate(indexes.tally, step, 1);
    indexPhase(indexes, step);
  }
  if (record.inside?.children) indexChildren(state, indexes, step);
}

export function indexFormerWrite(state: RunState, { formerWrites }: Indexes, step: Step): void {
  const { record } = step;
  if (landedOf(record)?.state !== 'unsettled' || (record.attempt.count && !isSuperseded(record))) return;
  for (const text of writeTexts(state, lastCallOf(step))) {
    const steps = formerWrites.get(text) ?? [];
    if (steps.push(step) === 1) formerWrites.set(text, steps);
  }
}

/** Enters a step into the queues that its phase calls for. */
export function indexPhase(indexes: Indexes, step: Step): void {
  const { phase } = step.record;
  if (phase.name === 'sleeping') indexes.tally.sleeping++;
  if (phase.name === 'queued') indexes.queued.push(step);
  if (phase.name === 'following') indexes.following.push(step);
  if (phase.name === 'readmitting') indexes.ready.push(step);
  // A step that a revision has replaced passes through `answered` as its request closes.
  if (step.record.attempt.lock && phase.name !== 'answered') indexClaim(indexes, step);
  const at = deadlineOf(phase);
  if (at !== undefined) indexes.timers.push({ at, step });
}

export function indexClaim({ claims, claimLines }: Indexes, step: Step): void {
  const { names: [name = ''] = [], serial } = step.record.attempt.lock ?? {};
  if (serial !== undefined) return void claims.set(serial, step);
  const line = claimLines.get(name) ?? new Queue(listedBefore);
  claimLines.set(name, line);
  line.push(step);
}

/** A step that has opened is no work of its own: its children are. */
export function countEstimate(tally: Tally, { spec, record }: Step, sign: 1 | -1): void {
  if (record.inside?.children) return;
  if (spec.estimateMs === undefined) tally.unestimated += sign;
  else tally.estimatedMs += sign * spec.estimateMs;
}

export function countEnded(tally: Tally, { attempt: { latencyMs } }: StepRecord): void {
  tally.ended++;
  if (latencyMs === undefined) return;
  tally.latencyMs += latencyMs;
  tally.timed++;
}

export type Turns = Pick<Group, 'width' | 'active' | 'line'>;

/** Takes the first step from a line, if the width allows one more. */
export function takeTurn(turns: Turns): Step | undefined {
  if (turns.active >= turns.width || !turns.line.first(({ record }) => !hasStepEnded(record))) return undefined;
  turns.active++;
  return turns.line.pop();
}

/** Lets the first steps in a group's line begin, as far as its width allows. */
export function giveTurns(indexes: Indexes, group: Group): void {
  if (group.owner && group.owner.record.phase.name !== 'open') return;
  for (let step = takeTurn(group); step; step = takeTurn(group)) {
    step.hasTurn = true;
    indexes.ready.push(step);
  }
}
