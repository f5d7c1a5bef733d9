/** What an accepted decision does. */
import { type Request, type StepError, takesResult } from '../../protocol.js';
import { abort, stop } from '../ending/early.js';
import { beginWork } from '../locks/taking.js';
import { ruleOnProposal } from '../revisions/planner.js';
import { wantReplan } from '../revisions/replan.js';
import { invariant, iso, type Run, type Step } from '../run/run.js';
import type { Answer } from '../run/state.js';
import { hasInstances } from '../run/tree.js';
import { keepOutput } from '../run/values.js';
import { admit } from '../steps/admission.js';
import { editArgs } from '../steps/arguments.js';
import { judgeTask } from '../steps/judge.js';
import { errorOf, settle, takeAnswer } from '../steps/ledger.js';
import { endStep } from '../steps/moves.js';
import { attemptsOf } from '../steps/retry.js';
import { has, Rule } from '../versions/rules.js';
import { abortMessage } from './control.js';
import { passesGate } from './gate.js';
import { quorumsAround } from './kept-quorums.js';
import { closeRequest } from './requests.js';
import { joined } from './tally.js';

export function carryOut(run: Run, step: Step | null, request: Request, decision: Answer): void {
  if (decision.decision === 'abort') return abort(run, abortMessage(decision));
  if (!step) return ruleOnProposal(run, decision);
  const { record } = step;
  const { sent } = decision;
  const how = sent ? `the event that ${sent.by ?? 'somebody'} sent at ${iso(sent.at)}` : decision.decision;
  closeRequest(run, step, `it was answered with ${how}`);
  if (decision.byAgent) record.attempt.byAgent = true;
  switch (decision.decision) {
    case 'approve':
      record.attempt.approved = true;
      return beginWork(run, step);
    case 'modify':
      return modify(run, step, decision);
    case 'reject':
      if (decision.reason !== undefined) record.attempt.reason = decision.reason;
      return endStep(run, step, 'rejected');
    case 'complete':
      if (decision.output !== undefined) keepOutput(run, step, decision.output);
      takeAnswer(record);
      return takesResult(request) ? judgeTask(run, step, null) : endStep(run, step, 'completed');
    case 'retry':
      return retry(run, step);
    case 'fail': {
      const message =
        decision.reason ??
        `${decision.by ?? 'Somebody'} marked the ${request.kind === 'event' ? 'wait' : 'task'} as failed.`;
      if (takesResult(request)) return judgeTask(run, step, { type: 'tool_error', message });
      record.attempt.fatal = true;
      return stop(run, step.id, giveUp(run, step));
    }
    case 'replan':
      return wantReplan(run, step.id, giveUp(run, step), decision.reason);
  }
}

/** No quorum has seen the changed call: not its own, nor that of a step around it, nor one that only now applies. */
function modify(run: Run, step: Step, { args, prompt, signer }: Answer): void {
  const { attempt } = step.record;
  if (args) editArgs(run, step, args);
  if (prompt !== undefined) editArgs(run, step, { prompt });
  const quorums = joined(attempt.quorums, quorumsAround(run, step));
  if (quorums.length > 0) attempt.quorums = quorums;
  attempt.approved = true;
  if (!has(run, Rule.gatesAreListed) || passesGate(run, step, signer)) beginWork(run, step);
}

function retry(run: Run, step: Step): void {
  const { attempt, ledger } = step.record;
  // A quorum allowed one call. So did that of a sub-plan, for a write in it that has or may have taken effect.
  const quorums = joined(attempt.quorums, ledger.effect.state === 'none' ? [] : ledger.quorums);
  if (quorums.length > 0) Object.assign(attempt, { quorums, approved: undefined });
  // One more round is more than the approval of a sub-plan around the loop showed.
  const around = hasInstances(step) ? quorumsAround(run, step) : [];
  if (around.length > 0) Object.assign(attempt, { quorums: around, outgrown: true });
  attempt.limit = attemptsOf(step) + 1;
  attempt.mayRepeat = true;
  // A step that never got as far as a call has its gate still to pass.
  if (attempt.count && !attempt.quorums) beginWork(run, step);
  else admit(run, step);
}

/** Fails an escalated step with the error that it has. */
function giveUp(run: Run, step: Step): StepError {
  const error = invariant(errorOf(step.record), `the error of ${step.id}`);
  settle(step.record);
  endStep(run, step, 'failed', error);
  return error;
}
