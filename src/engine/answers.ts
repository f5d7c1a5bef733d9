/** What an accepted decision does. */
import type { Decision, JsonObject, Request, StepError } from '../protocol.js';
import { act, beginStep } from './begin.js';
import { abortMessage } from './control.js';
import { abort, stop } from './ending.js';
import { judge } from './judge.js';
import { wantReplan } from './replan.js';
import { closeRequest } from './requests.js';
import { invariant, type Run, type Step } from './run.js';
import { endStep } from './steps.js';
import { hold, holdOutput } from './values.js';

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
      if (decision.prompt !== undefined) modify(run, step, { prompt: decision.prompt });
      record.approved = true;
      return act(run, step);
    case 'reject':
      return endStep(run, step, 'rejected');
    case 'complete':
      if (decision.output !== undefined) holdOutput(run, step, decision.output);
      record.doubt = record.unsettled = undefined;
      return request.kind === 'task' ? endTask(run, step, null) : endStep(run, step, 'completed');
    case 'retry':
      return retry(run, step);
    case 'fail': {
      const message = decision.reason ?? `${decision.by ?? 'Somebody'} marked the task as failed.`;
      if (request.kind === 'task') return endTask(run, step, { type: 'tool_error', message });
      record.fatal = true;
      return stop(run, step.id, giveUp(run, step));
    }
    case 'replan':
      return wantReplan(run, step.id, giveUp(run, step), decision.reason);
  }
}

function retry(run: Run, step: Step): void {
  const { record } = step;
  record.attemptLimit = (record.attempts ?? 0) + 1;
  record.mayRepeat = true;
  // A step that never got as far as a call has its gate still to pass.
  if (record.attempts) act(run, step);
  else beginStep(run, step);
}

function modify(run: Run, step: Step, changes: JsonObject): void {
  const { record } = step;
  const args = modifiedArgs(step, changes);
  hold(run, step, args, undefined);
  record.plannedArgs = record.args;
  record.args = args;
  // What a decision gives is data, even where it looks like a reference to a secret.
  record.secrets &&= record.secrets.filter(({ path }) => !Object.hasOwn(changes, String(path[0])));
}

function endTask(run: Run, step: Step, error: StepError | null): void {
  step.record.attempts = (step.record.attempts ?? 0) + 1;
  judge(run, step, error);
}

/** Fails an escalated step with the error that it has. */
function giveUp(run: Run, step: Step): StepError {
  const error = invariant(step.record.error, `the error of ${step.id}`);
  step.record.unsettled = undefined;
  endStep(run, step, 'failed', error);
  return error;
}
