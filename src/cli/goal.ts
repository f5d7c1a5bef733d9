/** What `plan` and `run --goal` make of a goal. */
import type { Config } from '../config/index.js';
import { escapeText } from '../expression/index.js';
import type { JsonObject } from '../protocol.js';
import { ArgumentError } from './failure.js';

export function refuseEmptyGoal(goal: string): void {
  if (goal.trim() === '') throw new ArgumentError('The goal is empty. Say in words what the plan should do.');
}

export function noPlanner({ models }: Config): ArgumentError {
  const model = models[0]
    ? `planner: { model: ${models[0].name} }`
    : 'planner: { model: NAME } with that model under "models"';
  return new ArgumentError(`A goal needs a planner. To dplan.config.yaml, add ${model}, or planner: { tool: NAME }.`);
}

function headOf(goal: string, inputs: string[]): JsonObject {
  return { id: 'goal', goal, inputs: Object.fromEntries(inputs.map((name) => [name, null])) };
}

/** One gated step, for which the planner writes a sub-plan that can read the run's inputs. */
export function planForGoal(goal: string, inputs: string[]): JsonObject {
  const args = Object.fromEntries(inputs.map((name) => [name, `\${{ inputs[${JSON.stringify(name)}] }}`]));
  return {
    ...headOf(goal, inputs),
    steps: [{ id: 'plan', plan: { goal: escapeText(goal) }, args, approval: 'Run the plan that the planner wrote?' }],
    output: '${{ steps.plan.output }}',
  };
}

/** The planner writes a few steps at a time, and each round is approved before it runs. */
export function rollingPlanForGoal(goal: string, inputs: string[]): JsonObject {
  return { ...headOf(goal, inputs), rolling: { approval: true } };
}
