/** Counts what a call has spent, for its step and against the run's budget. */
import { addUsage, type Usage } from '../../protocol.js';
import { allowance, spend } from '../ending/budget.js';
import { endEarly } from '../ending/early.js';
import { log, type Run, type Step } from '../run/run.js';

/** The budget is weighed after `takeOutcome`, so that the call which overspends still has its result. */
export function withUsage(run: Run, step: Step, usage: Usage | undefined, takeOutcome: () => void): void {
  const { attempt } = step.record;
  const isNewProblem = usage?.problem !== undefined && attempt.usage?.problem === undefined;
  // The steps of release 0.1.0 report no usage, and its results are known by this.
  if (usage?.inputTokens !== undefined) attempt.usage = addUsage(attempt.usage, usage);
  takeOutcome();
  spend(run, usage);
  if (usage?.problem === undefined) return;

  const message = `What "${step.id}" gave ctx.spend cannot be counted in full. ${usage.problem}`;
  if (isNewProblem) log(run, { type: 'warning', step_id: step.id, message });
  if (Math.min(allowance(run, 'tokens'), allowance(run, 'costUsd')) === Infinity) return;
  const error = { type: 'budget_exceeded', message: `The run cannot keep to its budget. ${message}` };
  endEarly(run, { cause: 'budget', error, stepId: null });
}
