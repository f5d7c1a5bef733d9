/** Steps that hold other steps: a `for_each` its instances, a `plan` step those of its sub-plan. */
import { evaluate, expand } from '../expression/index.js';
import { limits } from '../limits.js';
import { shorten } from '../protocol/safe-text.js';
import type { StepError } from '../protocol.js';
import { resolveArgs } from './arguments.js';
import { failStep } from './failure.js';
import { checkCriteria, unmetGoal } from './goal.js';
import { planNames, stepNames, tryField } from './names.js';
import { blameOf, culpritOf, describeEnd } from './outcomes.js';
import { invariant, type Run, type Step } from './run.js';
import type { StepRecord } from './state.js';
import { endStep, followUp, setStage, startStep } from './steps.js';
import { addChildren, countEstimate, giveTurns, isLoop, subPlanOf } from './tree.js';
import { hold, holdOutput } from './values.js';

function tooMany(run: Run, count: number): StepError | null {
  const total = run.steps.size - run.root.steps.length + count;
  if (total <= limits.instancesInRun) return null;
  const message = `This would make ${total} step instances, and a run holds at most ${limits.instancesInRun}. Split the work into several runs.`;
  return { type: 'limit', message };
}

function open(run: Run, step: Step, count: number): void {
  const { record, inner } = step;
  startStep(run, step);
  setStage(run, step, 'open');
  if (inner) {
    // A revision has kept its children.
    if (inner.open === 0) run.closing.push(step);
    return giveTurns(run, inner);
  }
  countEstimate(run.tally, step, -1);
  record.children = Array.from({ length: count }, (): StepRecord => ({ status: 'pending' }));
  addChildren(run.state, run, step);
}

export function openLoop(run: Run, step: Step): void {
  if (step.inner) return open(run, step, 0);
  const { list } = invariant(step.spec.forEach, `the list of ${step.id}`);
  const names = stepNames(run, step);
  const found = tryField('for_each', () => (typeof list === 'string' ? evaluate(list, names) : expand(list, names)));
  if (found.error) return failStep(run, step, found.error);
  const items = found.value;
  if (!Array.isArray(items)) {
    const message = `In \`for_each\`: ${shorten(JSON.stringify(items), 100)} is not a list.`;
    return failStep(run, step, { type: 'expression', message });
  }
  const problem = tooMany(run, items.length) ?? hold(run, step, items, undefined);
  if (problem) return failStep(run, step, problem);
  step.record.items = items;
  open(run, step, items.length);
}

export function openSubPlan(run: Run, step: Step): void {
  const { record, inner } = step;
  const { steps, inputs } = invariant(subPlanOf(run.state, step.spec, record), `the plan of ${step.id}`);
  const problem = resolveArgs(run, step) ?? tooMany(run, inner ? 0 : steps.length);
  if (problem) return failStep(run, step, problem);
  record.inputs = record.args;
  if (inner) inner.scope.inputs = { ...inputs, ...record.inputs };
  open(run, step, steps.length);
}

/** Ends a step whose children have all ended. A child's failure has already had its `on_failure`. */
export function closeStep(run: Run, step: Step): void {
  const group = invariant(step.inner, `the children of ${step.id}`);
  const culprit = culpritOf(group);
  const blame = culprit && blameOf(culprit);
  if (blame) {
    if (group.steps.some(({ record }) => record.fatal)) step.record.fatal = true;
    const { error = blame === 'failed' ? { type: 'failed', message: describeEnd(culprit) } : undefined } =
      culprit.record;
    const inherited =
      error && (culprit.inner ? error : { type: error.type, message: `${culprit.id}: ${error.message}` });
    return endStep(run, step, blame, inherited);
  }
  if (isLoop(step)) return endStep(run, step, 'completed');
  const { scope } = group;
  const output = tryField('output', () => expand(scope.plan.output, planNames(run, scope)));
  const problem = output.error
    ? output.error
    : (unmetGoal(scope, checkCriteria(run, scope, output.value)) ?? holdOutput(run, step, output.value));
  if (problem) failStep(run, step, problem);
  else if (step.spec.expect) followUp(run, step, 'expect');
  else endStep(run, step, 'completed');
}

/** Only the worker can check a sub-plan's output against `expect`. */
export function endExpectation(run: Run, step: Step, problem: string | null): void {
  if (problem === null) endStep(run, step, 'completed');
  else failStep(run, step, { type: 'invalid_output', message: problem });
}
