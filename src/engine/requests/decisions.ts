/** Finds the one request that a decision answers, and lets only the first sound decision through. */
import { limits } from '../../limits/versioned.js';
import {
  type Decision,
  type DecisionCheck,
  type JsonObject,
  objectionToSender,
  requestKinds,
  takesResult,
} from '../../protocol.js';
import { type Capacity, issue } from '../run/capacity.js';
import { findStep, invariant, startJob, stepAt, type Run, type Step } from '../run/run.js';
import type { Answer, OpenRequest, Sent } from '../run/state.js';
import { wouldOverflow } from '../run/values.js';
import { editedArgs } from '../steps/arguments.js';
import { toolOf } from '../steps/moves.js';
import { doubtIn } from '../steps/outcomes.js';
import { statusOfStep } from '../steps/record.js';
import { has, Rule } from '../versions/rules.js';
import { carryOut } from './answers.js';
import { lateness } from './expiry.js';
import { startListening } from './kept-events.js';
import { accept, refuse } from './receipts.js';
import { readDecision, readSubject } from './signals.js';
import { awaitsMore } from './tally.js';

export function decide(run: Run, payload: unknown, sender: Sent, sentAt: number | undefined): void {
  const read = readDecision(payload);
  if (typeof read === 'string') return refuse(run, { ...sender, ...readSubject('decide', payload) }, read);
  const open = findRequest(run, read);
  if (typeof open === 'string') return refuse(run, { ...read, ...sender }, open);
  // It is bound to this request now, so however long it waits, it can never land on a later one.
  const decision = { ...read, ...sender, request_id: open.request.id, step_id: open.request.step_id ?? undefined };
  const misfit = lateness(run, open, sentAt) ?? misfitOf(run, open, decision) ?? objectionTo(open, decision);
  if (misfit) return refuse(run, decision, misfit);
  takeUp(run, open, decision);
}

function objectionTo({ request }: OpenRequest, { decision, signer, sent }: Answer): string | null {
  if (signer && !sent && signer.request !== request.id)
    return `It was not signed for the request ${request.id} as that stands. Look at it again, and answer anew.`;
  return objectionToSender(request, decision, signer);
}

export function takeUp(run: Run, open: OpenRequest, answer: Answer): void {
  if (answer.token !== undefined) run.receipts.set(answer.token, null);
  if (open.decisions.push(answer) === 1) consider(run, open);
}

/** The request, or why there is none to answer. */
function findRequest(run: Run, { request_id, step_id }: Decision): OpenRequest | string {
  const name = request_id ?? step_id ?? '';
  const named = run.requests.get(name);
  if (named) {
    const agrees = step_id === undefined || step_id === name || step_id === named.request.step_id;
    return agrees ? named : `The request ${name} is not for the step "${step_id}".`;
  }
  const [, stepId = name, number] = /^(.*)@(\d+)$/.exec(name) ?? [];
  const asked = run.state.asked[`${stepId}@`]?.length ?? 0;
  const step = findStep(run, stepId);
  const current = run.requests.get(step?.requestId ?? '');
  if (number !== undefined) {
    const instead = current ? ` The open one is ${current.request.id}.` : '';
    return `The request ${name} ${Number(number) <= asked ? 'is closed' : 'has not been opened'}.${instead}`;
  }
  if (current?.first) return current;
  if (current) return `"${name}" has been asked about before, so name the request itself: ${current.request.id}.`;
  if (!step) return `The run has no step or request "${name}".`;
  return `No request is open for "${name}": ${asked > 0 ? 'it has been answered or closed' : `the step is ${statusOfStep(step.record)}`}.`;
}

function stepOf(run: Run, { request }: OpenRequest): Step | null {
  return request.step_id === null ? null : stepAt(run, request.step_id);
}

function misfitOf(run: Run, open: OpenRequest, { decision, args, prompt, output }: Decision): string | null {
  const { id, kind, reason, step_id } = open.request;
  // A doubt is not for the planner to settle, and the planner's plan is changed by a revision.
  const barred = reason === 'in_doubt' ? 'replan' : step_id === null ? 'modify' : null;
  const allowed = requestKinds[kind].decisions.filter((name) => name !== barred);
  if (!allowed.includes(decision)) return `The ${kind} request ${id} takes ${allowed.join(', ')}; not ${decision}.`;
  if (decision === 'replan' && run.state.phase !== 'executing')
    return 'The run is ending, and can no longer be replanned.';
  const step = stepOf(run, open);
  const doubted = step?.inner && decision === 'complete' && has(run, Rule.innerDoubtsBarCompleting) && doubtIn(step);
  if (doubted && doubted !== step)
    return `The write of ${doubted.id} is in doubt, so this step cannot be completed. Retry it to be asked about that write, or fail it.`;
  if (decision === 'complete' && step?.spec.role === 'turn')
    return "Only its model can take an agent's turn. Retry it, or fail it.";
  if (output !== undefined && step?.kind.children?.instances?.sequence && step.inner)
    return 'The output of a `repeat` is the list of its rounds. Accept it as it is, or retry for one more round.';
  return step && decision === 'modify' ? editMisfit(run, step, args, prompt) : null;
}

function editMisfit(run: Run, step: Step, args: JsonObject | undefined, prompt: string | undefined): string | null {
  const { kind, spec, record } = step;
  // It keeps its idempotency key, which serves one call.
  if (record.attempt.quorums && record.attempt.count !== undefined)
    return 'This is a retry, which makes the same call again. To make another, reject it or revise the step.';
  const refusal = args && kind.refuseEdit?.(run, step, args);
  if (refusal) return refusal;
  if (prompt !== undefined && kind.editable !== 'prompt') return 'Only a model step has a prompt to replace.';
  if (prompt !== undefined && record.attempt.args?.messages !== undefined)
    return 'This step has messages, and no prompt to replace.';
  return args && kind.editable !== 'args' ? `A step that is "${spec.action.kind}" has no arguments to change.` : null;
}

function checkFor(run: Run, step: Step, { request }: OpenRequest, decision: Decision): DecisionCheck | null {
  const tool = toolOf(step.spec);
  const { expect } = step.spec;
  if (decision.args) {
    const args = editedArgs(step, decision.args);
    return tool === null ? (step.kind.checkEdit?.(run, step, args) ?? null) : { tool, args };
  }
  // Accepting the output that a step already has is the very way past `expect`.
  if (decision.decision !== 'complete' || (decision.output === undefined && !takesResult(request))) return null;
  return tool === null && !expect ? null : { tool, output: decision.output ?? null, expect };
}

function firstCheck(run: Run, open: OpenRequest): DecisionCheck | null {
  const [step, decision] = [stepOf(run, open), open.decisions[0]];
  return step && decision ? checkFor(run, step, open, decision) : null;
}

/** Takes up the first decision that waits. */
function consider(run: Run, open: OpenRequest): void {
  if (firstCheck(run, open)) run.unchecked.add(open.request.id);
  else rule(run, open.request.id, null);
}

/** A few at a time, since thousands of decisions can arrive in one task. */
export function startChecks(run: Run, capacity: Capacity): void {
  for (const id of run.unchecked) {
    if (capacity.bytes <= 0 || run.checking >= limits.checksInFlight) return;
    const check = invariant(firstCheck(run, invariant(run.requests.get(id), `request ${id}`)), `the check for ${id}`);
    run.unchecked.delete(id);
    run.checking++;
    issue(run, { type: 'check', job: startJob(run, { kind: 'check', request: id }), check }, capacity);
  }
}

export function endCheck(run: Run, requestId: string, found: string | null): void {
  run.checking--;
  rule(run, requestId, found);
}

function rule(run: Run, requestId: string, found: string | null): void {
  const open = run.requests.get(requestId);
  const decision = open?.decisions.shift();
  if (!open || !decision) return;
  // Those before it may have changed who is still wanted.
  const problem =
    found ??
    objectionTo(open, decision) ??
    wouldOverflow(run, decision.args ?? decision.prompt ?? decision.output)?.message;
  if (problem !== undefined) {
    refuse(run, decision, problem);
    startListening(run, open.request);
    consider(run, open);
  } else {
    if (!decision.sent?.isKept) accept(run, decision);
    if (decision.decision === 'approve' && awaitsMore(open, decision.signer)) consider(run, open);
    else carryOut(run, stepOf(run, open), open.request, decision);
  }
}
