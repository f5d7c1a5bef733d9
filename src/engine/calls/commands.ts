/** Starts the jobs of steps that have been given a slot, and words each as a command. */
import type { Call } from '../../protocol.js';
import type { BatchCommand, CallCommand, JobCommand } from '../messages.js';
import { idempotencyKey } from '../run/keys.js';
import { invariant, startJob, type Run, type Step } from '../run/run.js';
import { questionFor } from '../steps/judge.js';
import { resultOf } from '../steps/ledger.js';
import { effectOf, moveTo, startStep } from '../steps/moves.js';
import { type FollowUp, phases } from '../steps/phase.js';
import { attemptsLeft, attemptsOf } from '../steps/retry.js';
import { has, Rule } from '../versions/rules.js';
import { throttlesOf } from './turns.js';

function startCalls(run: Run, steps: Step[], lanes: number): number {
  return startJob(run, { kind: 'calls', steps: steps.map(({ id }) => id), lanes, startedAt: run.state.now });
}

export function setToWork(run: Run, step: Step): void {
  startStep(run, step);
  moveTo(run, step, phases.working);
}

export function startCall(run: Run, step: Step): CallCommand {
  return {
    type: 'call',
    job: startCalls(run, [step], 1),
    call: callOf(run, step),
    effect: effectOf(run, step),
    maxAttempts: temporalAttempts(run, step),
    retry: step.spec.retry,
  };
}

export function startBatch(run: Run, steps: Step[], lanes: number): BatchCommand {
  const job = startCalls(run, steps, lanes);
  const maxAttempts = steps.reduce((least, step) => Math.min(least, temporalAttempts(run, step)), Infinity);
  const effect = has(run, Rule.batchesTellEffect) ? steps[0]?.spec.effect : undefined;
  const calls = steps.map((step) => callOf(run, step));
  return { type: 'batch', job, calls, lanes, maxAttempts, ...(effect && { effect }) };
}

export function startFollowUp(run: Run, step: Step, kind: FollowUp): JobCommand {
  const job = startJob(run, { kind, step: step.id });
  switch (kind) {
    case 'judge':
      return { type: 'judge', job, question: questionFor(run, step) };
    case 'reconcile':
      return { type: 'reconcile', job, call: { ...callOf(run, step), attempt: Math.max(1, attemptsOf(step)) } };
    case 'expect': {
      const check = { tool: null, output: resultOf(step.record).output ?? null, expect: step.spec.expect };
      return { type: 'check', job, check };
    }
  }
}

/** The engine must hear of every attempt that may do harm, costs tokens, carries feedback or needs a turn. */
function temporalAttempts(run: Run, step: Step): number {
  const isWatched =
    effectOf(run, step) === 'write' ||
    step.kind.call?.spendsTokens ||
    step.record.attempt.feedback !== undefined ||
    throttlesOf(run, step);
  return isWatched ? 1 : Math.max(1, attemptsLeft(step));
}

export function callOf(run: Run, step: Step): Call {
  const { spec, kind, record } = step;
  const { secrets, feedback } = record.attempt;
  const calling = invariant(kind.call, 'the call of a step');
  return {
    stepId: step.id,
    tool: calling.tool(spec.action),
    args: calling.args(run, step),
    secrets,
    idempotencyKey: idempotencyKey(run, step),
    attempt: attemptsOf(step) + 1,
    feedback,
    timeoutMs: spec.timeoutMs ?? calling.timeoutMs,
    expect: spec.expect,
  };
}
