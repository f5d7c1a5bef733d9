/** Asks the planner for a revision or a sub-plan, and a person when it has none. */
import { expandText } from '../expression/index.js';
import { limits } from '../limits.js';
import type { Goal, Planned } from '../plan/compiled.js';
import type { Basis, FeedbackContext, StepError } from '../protocol.js';
import { resolveArgs } from './arguments.js';
import { mayGoOn, stop } from './ending.js';
import { abridged, basisFor, contextFor, baseContext } from './feedback.js';
import { describeGoal } from './goal.js';
import type { PlanCommand } from './messages.js';
import { stepNames, tryField } from './names.js';
import { openReplanRequest, openRequest, type Question } from './requests.js';
import { adoptSubPlan, applyRevision } from './revision.js';
import { invariant, startJob, type Run, type Step } from './run.js';
import type { Replan } from './state.js';
import { endStep, setStage } from './steps.js';

type GaveUp = Extract<Planned, { gaveUp: unknown }>['gaveUp'];

function planCommand({ state }: Run, job: number, context: FeedbackContext, basis: Basis): PlanCommand {
  return {
    type: 'plan',
    job,
    context,
    basis,
    planner: state.plan.settings.externalPlanner ? null : state.environment.planner,
  };
}

/** Whether a rolling plan that has run out of steps goes on. If so, another round is wanted or the run is stopped. */
export function roll(run: Run): boolean {
  const { state } = run;
  const { rolling } = state.plan.settings;
  if (!rolling || state.rollingDone) return false;
  if (state.spent.rounds >= rolling.maxRounds) {
    stop(run, null, {
      type: 'limit',
      message: `The planner was not done after ${rolling.maxRounds} rounds. Raise rolling.max_rounds and resume.`,
    });
  } else {
    state.spent.rounds++;
    state.replan = { reason: run.steps.size === 0 ? 'initial' : 'rolling', feedback: null, stepId: null };
  }
  return true;
}

export function startReplan(run: Run, replan: Replan): void {
  replan.job = startJob(run, { kind: 'plan', step: null });
  run.commands.push(planCommand(run, replan.job, contextFor(run, replan), basisFor(run, true)));
}

export function endPlanning(run: Run, job: number, planned: Planned): void {
  const { replan } = run.state;
  // A revision from somebody else, or the end of the run, has overtaken the planner.
  if (replan?.job !== job) return;
  const diagnostics =
    'revised' in planned
      ? applyRevision(run, planned.revised, { by: 'planner', feedback: replan.feedback, bound: true })
      : [];
  if ('revised' in planned && diagnostics.length === 0) return;
  const gaveUp =
    'gaveUp' in planned ? planned.gaveUp : { reason: 'Its plan does not fit the run.', diagnostics, tools: [] };
  const need =
    replan.reason === 'failure'
      ? `${replan.stepId ?? 'The run'} needs a new plan: ${replan.feedback ?? ''}`
      : 'The plan needs its next steps.';
  openReplanRequest(run, replan, questionOf(contextFor(run, replan), need, gaveUp));
}

function questionOf(context: FeedbackContext, need: string, { reason, diagnostics, tools }: GaveUp): Question {
  const message = reason === null ? need : `${need} The planner gave no plan: ${reason}`;
  return { kind: 'replan', reason: context.reason, message, context: abridged({ ...context, diagnostics, tools }) };
}

function depthOf({ group: { owner }, index }: Step): number {
  return owner ? depthOf(owner) + (index === undefined ? 1 : 0) : 0;
}

/** Settles the goal and the inputs of a sub-plan that is yet to be written. */
export function resolveGoal(run: Run, step: Step, goal: Goal): StepError | null {
  if (depthOf(step) >= limits.subPlanDepth)
    return { type: 'limit', message: `Sub-plans nest at most ${limits.subPlanDepth} deep.` };
  const text = (template: string): string => expandText(template, stepNames(run, step));
  const resolved = tryField('goal', () => ({
    description: text(goal.description),
    constraints: goal.constraints.map(text),
    success_criteria: goal.success_criteria.map((criterion) => ({
      ...criterion,
      description: text(criterion.description),
    })),
  }));
  if (resolved.error) return resolved.error;
  step.record.goal = resolved.value;
  return resolveArgs(run, step);
}

function subContext(run: Run, { id, record }: Step): FeedbackContext {
  return { ...baseContext(run), plan_id: id, goal: describeGoal(record.goal ?? null), context: record.args ?? {} };
}

export function askForSubPlan(run: Run, step: Step, job: number): PlanCommand {
  const inputs = step.record.args ?? {};
  const source = { id: step.spec.id, inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, null])) };
  const named = Object.fromEntries(Object.entries(run.state.plan.named).map(([name, plan]) => [name, plan.source]));
  return planCommand(run, job, subContext(run, step), {
    source,
    inputs,
    kept: [],
    locked: [],
    named,
    bound: true,
    window: null,
  });
}

export function endSubPlanning(run: Run, step: Step, planned: Planned): void {
  if (!mayGoOn(run, step)) return endStep(run, step, 'cancelled');
  if ('revised' in planned) {
    adoptSubPlan(run, step, planned.revised);
    setStage(run, step, 'turn');
  } else if (run.state.ending) {
    endStep(run, step, 'cancelled');
  } else {
    const { description } = invariant(step.record.goal, `the goal of ${step.id}`);
    const need = `${step.id} needs steps for its goal: ${description}. Send a revision that gives it some.`;
    openRequest(run, step, questionOf(subContext(run, step), need, planned.gaveUp));
  }
}
