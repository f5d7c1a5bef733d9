/** A `plan` step: its sub-plan stands inline, is named, or is written by the planner for a goal. */
import { expand } from '../../expression/index.js';
import { inTemplates } from '../../expression/references.js';
import type { CheckedPlan, CompiledPlan, CompiledStep } from '../../plan/compiled.js';
import { canonicalJson, falseTextIn, own } from '../../protocol.js';
import { checkCriteria, unmetGoal } from '../ending/goal.js';
import { insideOf, readInPlan, type Tainted, takenIn, union, wordsOf } from '../guard/flow.js';
import { goalGate } from '../requests/kept-gates.js';
import { outline } from '../requests/outline.js';
import { type Merge, mergePlan } from '../revisions/merge.js';
import { askForSubPlan, resolveGoal } from '../revisions/sub-planning.js';
import { planNames, tryField } from '../run/names.js';
import { type Group, invariant, type Run, type Step } from '../run/run.js';
import type { RunState } from '../run/state.js';
import { planGroup } from '../run/tree.js';
import { keepOutput } from '../run/values.js';
import { resolveArgs } from '../steps/arguments.js';
import { endForChild, openStep, tooMany } from '../steps/children.js';
import { failStep } from '../steps/failure.js';
import { holdForInputs, inputCheck, startInputCheck } from '../steps/inputs.js';
import { endStep, moveTo } from '../steps/moves.js';
import { phases } from '../steps/phase.js';
import { hasCompleted, type Inside, isSuperseded } from '../steps/record.js';
import { has, Rule } from '../versions/rules.js';
import type { ActionOf, Carrying, Kind } from './kind.js';

type PlanAction = ActionOf<'plan'>;
type PlanStep = Step<PlanAction>;
type PlanSpec = CompiledStep & { action: PlanAction };

function planOf(action: PlanAction, named: CheckedPlan['named']): CompiledPlan | undefined {
  if ('inline' in action) return action.inline;
  return 'name' in action ? own(named, action.name)?.plan : undefined;
}

function currentPlan(state: RunState, { spec, record }: PlanStep): CompiledPlan | undefined {
  return record.inside?.plan ?? planOf(spec.action, state.plan.named);
}

function open(run: Run, step: PlanStep): void {
  const { record, inner } = step;
  const { steps, inputs } = invariant(currentPlan(run.state, step), `the plan of ${step.id}`);
  const problem = resolveArgs(run, step) ?? tooMany(run, inner ? 0 : steps.length);
  if (problem) return failStep(run, step, problem);
  const given = record.attempt.args;
  record.inside = { ...record.inside, inputs: given };
  if (inner) inner.scope.inputs = { ...inputs, ...given };
  openStep(run, step, inner ? 0 : steps.length);
}

function close(run: Run, step: PlanStep): void {
  if (endForChild(run, step)) return;
  const { scope } = invariant(step.inner, `the children of ${step.id}`);
  const output = tryField('output', () => expand(scope.plan.output, planNames(run, scope)));
  const problem = output.error
    ? output.error
    : (unmetGoal(scope, checkCriteria(run, scope, output.value)) ?? keepOutput(run, step, output.value));
  if (problem) failStep(run, step, problem);
  // Only the worker can check the output against `expect`.
  else if (step.spec.expect) moveTo(run, step, { name: 'following', next: 'expect' });
  else endStep(run, step, 'completed');
}

/** What the planner wrote stays for as long as the step asks for the same. */
function revisedPlan(merge: Merge, { spec, record }: PlanStep, next: PlanSpec): CompiledPlan | undefined {
  if (!('goal' in next.action)) return planOf(next.action, merge.named);
  const { plan, children = [] } = record.inside ?? {};
  if (!plan || next.callDigest !== spec.callDigest) return undefined;
  if (isSuperseded(record) && has(merge.run, Rule.relistedStepsCount)) return plan;
  const left = new Set(children.flatMap((child, at) => (isSuperseded(child) ? at : [])));
  return { ...plan, steps: plan.steps.filter((_, at) => !left.has(at)) };
}

function carry(merge: Merge, step: PlanStep, inner: Group, next: PlanSpec): Carrying {
  const plan = revisedPlan(merge, step, next);
  const goesOn = canonicalJson(next.args ?? {}) === canonicalJson(step.spec.args ?? {});
  if (!plan) return { fits: false, goesOn };
  const mergeSteps = (): Inside => {
    const { inputs, written } = step.record.inside ?? {};
    const merged = mergePlan(merge, inner, plan);
    const children = merged.records;
    if ('goal' in next.action) return { inputs, children, written, plan: merged.plan };
    const isAsNamed = merged.plan.steps.every((each, at) => each === plan.steps[at]);
    return { inputs, children, plan: isAsNamed ? undefined : merged.plan };
  };
  return { fits: true, goesOn, merge: mergeSteps };
}

/** A sub-plan that did not complete has the error of one of its steps. */
function taint(run: Run, step: PlanStep): Tainted {
  const { inner, record } = step;
  if (!inner) return takenIn(run, step);
  const output = union([readInPlan(run, inner, inTemplates(inner.scope.plan.output)), wordsOf(run, inner)]);
  return hasCompleted(record) ? output : union([output, insideOf(run, step), takenIn(run, step)]);
}

export const subPlan: Kind<PlanAction> = {
  begin: open,
  timer: open,
  preview: (run, step) => ({ plan: step.record.inside?.written ?? outline(run, currentPlan(run.state, step)) }),
  gateName: (action) => ('name' in action ? `plan ${action.name}` : 'goal' in action ? goalGate : undefined),
  editable: 'args',
  model: (action) => ('goal' in action ? 'other' : undefined),
  taint,
  refuseEdit(run, step, args) {
    const { inputs, inConditions = [] } = currentPlan(run.state, step) ?? {};
    const unknown = inputs && Object.keys(args).find((name) => !Object.hasOwn(inputs, name));
    return unknown ? `The sub-plan declares no input named "${unknown}".` : falseTextIn(inConditions, args);
  },
  checkEdit: (run, step, args) => inputCheck(run, currentPlan(run.state, step), args),
  /** The gate comes after the planner and the check of the inputs, so that it shows a plan that can run. */
  prepare(run, step) {
    const { action } = step.spec;
    const plan = currentPlan(run.state, step);
    if (plan) return holdForInputs(run, step, plan);
    if (!('goal' in action)) return false;
    const problem = resolveGoal(run, step, action.goal);
    if (problem) failStep(run, step, problem);
    else moveTo(run, step, phases.queued);
    return true;
  },
  innerLock(run, step) {
    const { lock, inputs } = invariant(currentPlan(run.state, step), `the plan of ${step.id}`);
    if (!lock) return { value: [] };
    const error = resolveArgs(run, step);
    if (error) return { error };
    return tryField('lock', () => expand(lock, { inputs: { ...inputs, ...step.record.attempt.args } }));
  },
  startJob(run, step) {
    const plan = currentPlan(run.state, step);
    return plan ? startInputCheck(run, step, plan) : askForSubPlan(run, step);
  },
  children: {
    group: (state, step) =>
      planGroup(step, invariant(currentPlan(state, step), `the plan of ${step.id}`), step.record.inside?.inputs ?? {}),
    planOf,
    authorOf: ({ spec, record }) => (record.inside?.written ? 'planner' : 'name' in spec.action ? 'person' : undefined),
    ended: close,
    pin({ spec: { action }, record, inner }, named) {
      if (!inner || !('name' in action) || planOf(action, named)?.digest === inner.scope.plan.digest) return;
      record.inside = { ...record.inside, plan: inner.scope.plan };
    },
    carry,
  },
};
