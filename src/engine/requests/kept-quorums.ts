/**
 * No revision weakens a plan's quorum, whoever writes it. The run remembers each under the id of its step, and under the
 * tool or named plan that it gated or stood around. It then holds for every such step that is written or changed later.
 */
import type { CompiledPlan } from '../../plan/compiled.js';
import { own, type Quorum, quorumKey } from '../../protocol.js';
import { actionKindOf, revisionOf, type Run, type Step } from '../run/run.js';
import { withAncestors } from '../run/tree.js';
import { goalGate, isPlannersWork, ownersOf, planInside } from './kept-gates.js';
import { type CallQuorum, joined } from './tally.js';

export interface QuorumMemory {
  /** `since` is the revision that first had it. `isAround`: it gated a sub-plan that held the step. */
  byName: Record<string, { quorum: Quorum; since: number; isAround?: true }[]>;
  /** For each step of the run's own plan: what it says, and since which revision. */
  steps: Record<string, { digests: string; since: number }>;
  /** The last revision that changed the inputs, or a default that one of them had. */
  inputsSince?: number;
}

/** The plan, and each that it holds or names, once. */
function plansFrom(run: Run, plan: CompiledPlan | undefined): CompiledPlan[] {
  const plans = new Set(plan && [plan]);
  for (const { steps } of plans)
    for (const step of steps) {
      const inner = planInside(run, step);
      if (inner) plans.add(inner);
    }
  return [...plans];
}

function note(run: Run, name: string | undefined, quorum: Quorum, isAround?: true): void {
  if (name === undefined) return;
  const { byName } = (run.state.quorums ??= { byName: {}, steps: {} });
  const known = own(byName, name) ?? [];
  if (known.some((each) => each.isAround === isAround && quorumKey(each.quorum) === quorumKey(quorum))) return;
  byName[name] = [...known, { quorum, since: revisionOf(run), isAround }];
}

function noteAround(run: Run, plan: CompiledPlan | undefined, quorum: Quorum): void {
  for (const step of plansFrom(run, plan).flatMap(({ steps }) => steps))
    note(run, actionKindOf(run, step).gateName(step.action), quorum, true);
}

function noteAll(run: Run, plan: CompiledPlan): void {
  for (const { steps } of plansFrom(run, plan)) {
    for (const step of steps) {
      const quorum = step.approval?.quorum;
      if (!quorum) continue;
      note(run, `step ${step.id}`, quorum);
      note(run, actionKindOf(run, step).gateName(step.action), quorum);
      noteAround(run, planInside(run, step), quorum);
    }
  }
}

/** Notes the quorums of a revision that has come into effect, and what it has changed. */
export function rememberQuorums(run: Run, changesInputs = false): void {
  const { state } = run;
  noteAll(run, state.plan.root);
  const memory = state.quorums;
  if (!memory) return;
  const since = revisionOf(run);
  const entries = state.plan.root.steps.map((step) => {
    const digests = [step, ...plansFrom(run, planInside(run, step))].map(({ digest }) => digest).join();
    const known = own(memory.steps, step.id);
    return [step.id, known?.digests === digests ? known : { digests, since }] as const;
  });
  memory.steps = Object.fromEntries(entries);
  if (changesInputs) memory.inputsSince = since;
}

/** Notes the quorums in and around the sub-plan that the planner has written for a step. */
export function rememberWrittenQuorums(run: Run, step: Step, plan: CompiledPlan): void {
  const had = run.state.quorums;
  noteAll(run, plan);
  for (const { spec } of withAncestors(step)) if (spec.approval?.quorum) noteAround(run, plan, spec.approval.quorum);
  if (!had && run.state.quorums) rememberQuorums(run);
}

/** The last revision that changed the step or one around it. For a gate with a condition, also what that may read. */
function changedAt(memory: QuorumMemory, step: Step): number {
  const top = withAncestors(step.undoes ?? step).at(-1) ?? step;
  const reached = new Set([top]);
  const isConditional = step.spec.approval?.quorum !== undefined && step.spec.approval.when !== undefined;
  if (isConditional)
    for (const { spec, group } of reached) for (const id of spec.needs) reached.add(group.scope.steps.get(id) ?? top);
  let latest = isConditional ? (memory.inputsSince ?? 0) : 0;
  for (const { spec } of reached) latest = Math.max(latest, own(memory.steps, spec.id)?.since ?? Infinity);
  return latest;
}

/** The quorums that approved the steps around it. */
export function quorumsAround({ state }: Run, step: Step): CallQuorum[] {
  return state.quorums ? joined(...ownersOf(step).map(({ record }) => record.attempt.quorums)) : [];
}

/** The quorums that hold for a step for what stood in an earlier plan, whatever it says itself. */
export function keptQuorums(run: Run, step: Step): CallQuorum[] {
  const memory = run.state.quorums;
  if (!memory) return [];
  const name = step.kind.gateName(step.spec.action);
  const owners = ownersOf(step);
  // An approval further out stands only for the steps that it showed, which those for a goal were not.
  const shown = new Set<string>();
  const outgrown: CallQuorum[] = [];
  for (const { record } of owners) {
    for (const quorum of record.attempt.quorums ?? []) {
      if (!record.attempt.outgrown && name !== goalGate) shown.add(quorumKey(quorum));
      else if (name !== undefined && !shown.has(quorumKey(quorum))) outgrown.push(quorum);
    }
  }

  const [changed, isPlanners] = [changedAt(memory, step), isPlannersWork(step)];
  const standsAround = (key: string): boolean =>
    owners.some(({ spec }) => spec.approval?.quorum && quorumKey(spec.approval.quorum) === key);
  const byName = own(memory.byName, name ?? '')?.filter(({ quorum, since, isAround }) => {
    if (!isAround) return changed > since || isPlanners;
    const key = quorumKey(quorum);
    return !shown.has(key) && (changed > since || (isPlanners && !standsAround(key)));
  });
  const byId = step.undoes ? [] : own(memory.byName, `step ${step.spec.id}`)?.filter(({ since }) => changed > since);
  return joined(outgrown, asPlans(byName), asPlans(byId));
}

function asPlans(known: { quorum: Quorum }[] = []): CallQuorum[] {
  return known.map(({ quorum }) => ({ ...quorum, reason: 'plan' }));
}

/** Those that had to approve what the planner wrote. */
export function quorumsOfProposals({ state }: Run): CallQuorum[] {
  return asPlans(own(state.quorums?.byName ?? {}, goalGate)?.filter(({ isAround }) => !isAround));
}
