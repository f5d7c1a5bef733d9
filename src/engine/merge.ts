/**
 * Lays a revised plan over the steps of a run. It builds new records and leaves the old ones as they are, so a
 * revision with a conflict changes nothing.
 */
import type { CheckedPlan, CompiledPlan, CompiledStep } from '../plan/compiled.js';
import { canonicalJson, own, type RevisionRecord } from '../protocol.js';
import { isBusy, isDone, someIn, tolerates } from './outcomes.js';
import { freshRecord, supersededRecord } from './restart.js';
import { hasStepEnded, type Group, type Step } from './run.js';
import type { StepRecord } from './state.js';
import { isLoop } from './tree.js';

export interface Merge extends Pick<RevisionRecord, 'added' | 'changed' | 'dropped'> {
  revision: number;
  now: number;
  named: CheckedPlan['named'];
  /** What `--from` has asked for. */
  redo: ReadonlySet<Step>;
  /** Steps that are left out stay as they are: the revision only adds. */
  additive: boolean;
  /** The plan is the same, so nothing counts as left out. */
  samePlan: boolean;
  conflicts: string[];
  /** The records of the steps that stay without being listed. */
  unlisted: StepRecord[];
}

interface Entry {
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
      else if (step.spec.digest !== spec.digest) merge.changed.push(step.id);
      return step ? carry(merge, step, spec) : { spec, record: { status: 'pending', generation: merge.revision } };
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
  return { plan: { ...plan, steps }, records: entries.map(({ record }) => record) };
}

function leaveOut(merge: Merge, step: Step, needed: boolean): Entry | undefined {
  const { spec, record } = step;
  const kept = { spec, record };
  if (record.superseded && !someIn(step, (each) => merge.redo.has(each))) return kept;
  if (merge.additive || isDone(step, merge.redo) || someIn(step, isBusy)) return kept;
  if (merge.samePlan || (needed && record.status === 'completed')) return carry(merge, step, spec);
  if (record.status === 'rejected' && !merge.redo.has(step)) return kept;
  merge.dropped.push(step.id);
  return someIn(step, leftTraces) ? { spec, record: supersededRecord(record, merge.now) } : undefined;
}

/** A step that has only polled has made calls, though its `attempts` is 0. */
function leftTraces({ record: { status, attempts, former, hadWork } }: Step): boolean {
  return ['completed', 'failed', 'rejected'].includes(status) || (attempts ?? former ?? hadWork) !== undefined;
}

/** What becomes of a step that the revision lists again. */
function carry(merge: Merge, step: Step, spec: CompiledStep): Entry {
  const { record } = step;
  const kept = { spec: step.spec, record };
  const changed = spec.digest !== step.spec.digest;
  if (merge.redo.has(step)) return { spec, record: startOver(merge, step) };
  if (isDone(step, merge.redo)) {
    // The finished instances of a loop stay as they ran, while the rest take the change.
    if (changed && step.index === undefined) merge.conflicts.push(`"${step.id}" has completed, and cannot be changed.`);
    return kept;
  }
  if (isBusy(step)) {
    if (changed) merge.conflicts.push(`"${step.id}" has a call in flight or in doubt, and cannot be changed.`);
    return kept;
  }
  if (record.declined && !someIn(step, (each) => merge.redo.has(each))) return kept;
  if (step.inner && (changed || record.stage !== 'asking')) return carryChildren(merge, step, step.inner, spec);
  if (record.status === 'rejected') return kept;
  const isWaiting = !hasStepEnded(record) && record.startedAt !== undefined;
  return { spec, record: isWaiting && !changed ? record : freshRecord(merge, step) };
}

/** A fresh record has no children, and so cannot remember the doubt of one. */
function startOver(merge: Merge, step: Step): StepRecord {
  if (step.inner?.steps.some((child) => someIn(child, ({ record }) => record.doubt === true)))
    merge.conflicts.push(`"${step.id}" holds a write in doubt. Resume it as it is and answer for that write first.`);
  return freshRecord(merge, step);
}

function holdsWork(merge: Merge, step: Step): boolean {
  return (
    step.record.fatal === true ||
    someIn(
      step,
      (each) =>
        isDone(each, merge.redo) ||
        isBusy(each) ||
        each.record.status === 'rejected' ||
        each.record.doubt === true ||
        each.record.undo?.doubt === true ||
        each.record.tookEffect === true,
    )
  );
}

function carryChildren(merge: Merge, step: Step, inner: Group, spec: CompiledStep): Entry {
  const { record } = step;
  const loop = isLoop(step);
  const sameShape =
    loop === (spec.forEach !== undefined && step.index === undefined) && (loop || spec.action.kind === 'plan');
  const sameList = canonicalJson(spec.forEach?.list ?? null) === canonicalJson(step.spec.forEach?.list ?? null);
  const plan = loop || !sameShape ? undefined : revisedSubPlan(merge, step, spec);
  if (loop ? !sameShape || !sameList : !plan) {
    if (!holdsWork(merge, step)) return { spec, record: { ...freshRecord(merge, step), generation: merge.revision } };
    if (!loop || !sameShape) {
      merge.conflicts.push(
        `"${step.id}" holds work that must be kept, so it cannot become another kind of step. Give the new step a new id.`,
      );
      return { spec: step.spec, record };
    }
  }
  const staysOpen =
    record.stage === 'open' && (loop || canonicalJson(spec.args ?? {}) === canonicalJson(step.spec.args ?? {}));
  if (!staysOpen && someIn(step, isBusy))
    merge.conflicts.push(`"${step.id}" has a call in flight or in doubt, and its arguments cannot be changed.`);
  const { items, inputs, generation, bytes, written, former, hadWork } = record;
  const next: StepRecord = staysOpen
    ? { ...record, loss: undefined }
    : { status: 'pending', items, inputs, generation, bytes, former, hadWork };
  if (plan) {
    const merged = mergePlan(merge, inner, plan);
    next.children = merged.records;
    next.written = 'goal' in spec.action ? written : undefined;
    next.plan =
      'goal' in spec.action || merged.plan.steps.some((each, at) => each !== plan.steps[at]) ? merged.plan : undefined;
  } else {
    const instances = inner.steps.map((instance) => {
      const entry = carry(merge, instance, spec);
      return entry.spec.digest === spec.digest ? entry.record : { ...entry.record, spec: entry.spec };
    });
    next.children = recounted(instances, spec);
  }
  if (!staysOpen) next.children = next.children.map(dormant);
  return { spec, record: next };
}

/** The losses that stand, such as rejections, are held to the loop's `tolerate` as it now is. */
function recounted(instances: StepRecord[], loop: CompiledStep): StepRecord[] {
  let lost = 0;
  return instances.map((record) => {
    if (!record.loss) return record;
    const loss = tolerates(loop, ++lost, instances.length) ? 'tolerated' : 'counted';
    return hasStepEnded(record) ? { ...record, loss } : record;
  });
}

/** Nothing waits inside a step that has yet to open again, at any depth. */
function dormant(record: StepRecord): StepRecord {
  if (!record.stage) return record;
  return {
    ...record,
    status: 'pending',
    stage: undefined,
    wakeAt: undefined,
    startedAt: undefined,
    args: undefined,
    plannedArgs: undefined,
    secrets: undefined,
    approved: undefined,
    children: record.children?.map(dormant),
  };
}

function revisedSubPlan(merge: Merge, step: Step, { action, callDigest }: CompiledStep): CompiledPlan | undefined {
  if ('inline' in action) return action.inline;
  if ('name' in action) return own(merge.named, action.name)?.plan;
  const plan = callDigest === step.spec.callDigest ? step.record.plan : undefined;
  return plan && { ...plan, steps: plan.steps.filter((_, at) => !step.record.children?.[at]?.superseded) };
}
