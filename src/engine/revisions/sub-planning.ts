/** Asks the planner for the sub-plan of a step that has only a goal, and a person when it has none. */
import { expandText } from '../../expression/index.js';
import { limits } from '../../limits/versioned.js';
import type { Goal, Planned, Revised } from '../../plan/compiled.js';
import type { FeedbackContext, StepError } from '../../protocol.js';
import { mayGoOn } from '../ending/early.js';
import { describeGoal } from '../ending/goal.js';
import type { PlanCommand } from '../messages.js';
import { rememberWritten } from '../requests/kept-gates.js';
import { rememberWrittenQuorums } from '../requests/kept-quorums.js';
import { openRequest } from '../requests/requests.js';
import { expandInstruction, stepNames, tryField } from '../run/names.js';
import { invariant, startJob, type Run, type Step } from '../run/run.js';
import { resolveArgs } from '../steps/arguments.js';
import { endStep, moveTo } from '../steps/moves.js';
import { phases } from '../steps/phase.js';
import { namedSources } from './baseline.js';
import { baseContext } from './feedback.js';
import { planCommand, replanRequest } from './planner.js';

function depthOf({ group: { owner }, index }: Step): number {
  return owner ? depthOf(owner) + (index === undefined ? 1 : 0) : 0;
}

/** Settles the goal and the inputs of a sub-plan that is yet to be written. */
export function resolveGoal(run: Run, step: Step, goal: Goal): StepError | null {
  if (depthOf(step) >= limits.subPlanDepth)
    return { type: 'limit', message: `Sub-plans nest at most ${limits.subPlanDepth} deep.` };
  const text = (template: string): string => expandText(template, stepNames(run, step));
  const resolved = tryField('goal', () => ({
    description: expandInstruction(run, goal.description, stepNames(run, step)),
    constraints: goal.constraints.map(text),
    success_criteria: goal.success_criteria.map((criterion) => ({
      ...criterion,
      description: text(criterion.description),
    })),
  }));
  if (resolved.error) return resolved.error;
  step.record.attempt.goal = resolved.value;
  return resolveArgs(run, step);
}

function goalOf({ id, record }: Step): Goal {
  return invariant(record.attempt.goal, `the goal of ${id}`);
}

function contextOf(run: Run, step: Step): FeedbackContext {
  const context = step.record.attempt.args ?? {};
  return { ...baseContext(run), plan_id: step.id, goal: describeGoal(goalOf(step)), context };
}

export function askForSubPlan(run: Run, step: Step): PlanCommand {
  const inputs = step.record.attempt.args ?? {};
  const source = { id: step.spec.id, inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, null])) };
  const baseline = { source, inputs, kept: [], locked: [], named: namedSources(run), bound: true, window: null };
  return planCommand(run, startJob(run, { kind: 'sub_plan', step: step.id }), contextOf(run, step), baseline);
}

export function endSubPlanning(run: Run, step: Step, planned: Planned): void {
  if (!mayGoOn(run, step)) return endStep(run, step, 'cancelled');
  if ('revised' in planned) return adoptSubPlan(run, step, planned.revised);
  if (run.state.ending) return endStep(run, step, 'cancelled');
  const need = `${step.id} needs steps for its goal: ${goalOf(step).description}. Send a revision that gives it some.`;
  openRequest(run, step, replanRequest(contextOf(run, step), need, planned.gaveUp));
}

/** Takes in the steps, tools and named plans that the planner has written. */
function adoptSubPlan(run: Run, step: Step, { plan, environment, excludesStarter }: Revised): void {
  const { state } = run;
  if (excludesStarter) state.excludesStarter = true;
  if (plan.settings.guard) state.plan.settings = { ...state.plan.settings, guard: true };
  state.plan.named = { ...plan.named, ...state.plan.named };
  state.environment.tools = { ...environment.tools, ...state.environment.tools };
  step.record.inside = { plan: { ...plan.root, goal: goalOf(step) }, written: plan.source };
  rememberWritten(run, step);
  rememberWrittenQuorums(run, step, plan.root);
  moveTo(run, step, phases.readmitting);
}
