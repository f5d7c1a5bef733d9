/** What an accepted decision does. */
import type { Decision, JsonObject, Request } from '../protocol.js';
import { act, beginStep } from './begin.js';
import { abortMessage } from './control.js';
import { abort, stop } from './ending.js';
import { failStep } from './failure.js';
import { closeRequest } from './requests.js';
import { invariant, type Run, type Step } from './run.js';
import { endStep } from './steps.js';
import { hold, holdOutput } from './values.js';
import { closeStep } from './children.js';

export function modifiedArgs({ record }: Step, changes: JsonObject): JsonObject {
  return { ...record.args, ...changes };
}

export function carryOut(run: Run, asker: Step | null, request: Request, decision: Decision): void {
  if (decision.decision === 'abort') return abort(run, abortMessage(decision));
  const step = invariant(asker, `the step of ${request.id}`);
  const { record } = step;
  closeRequest(run, step, `it was answered with ${decision.decision}`);
  switch (decision.decision) {
    case 'approve':
    case 'modify':
      if (decision.args) modify(run, step, decision.args);
      record.approved = true;
      return act(run, step);
    case 'reject':
      return endStep(run, step, 'rejected');
    case 'complete':
      if (decision.output !== undefined) holdOutput(run, step, decision.output);
      if (request.kind === 'task') record.attempts = (record.attempts ?? 0) + 1;
      record.doubt = undefined;
      return endStep(run, step, 'completed');
    case 'retry':
      return retry(run, step);
    case 'fail':
    case 'replan':
      return request.kind === 'task' ? failTask(run, step, decision) : failEscalation(run, step);
  }
}

function retry(run: Run, step: Step): void {
  const { record } = step;
  record.attemptLimit = (record.attempts ?? 0) + 1;
  if (step.inner) closeStep(run, step);
  // A step that never got as far as a call has its gate still to pass.
  else if (record.attempts) act(run, step);
  else beginStep(run, step);
}

function modify(run: Run, step: Step, changes: JsonObject): void {
  const { record } = step;
  const args = modifiedArgs(step, changes);
  hold(run, step, args, undefined);
  record.plannedArgs = record.args;
  record.args = args;
}

function failTask(run: Run, step: Step, { by, reason }: Decision): void {
  step.record.attempts = (step.record.attempts ?? 0) + 1;
  failStep(run, step, { type: 'tool_error', message: reason ?? `${by ?? 'Somebody'} marked the task as failed.` });
}

function failEscalation(run: Run, step: Step): void {
  const error = invariant(step.record.error, `the error of ${step.id}`);
  step.record.fatal = true;
  endStep(run, step, 'failed', error);
  stop(run, step.id, error);
}
