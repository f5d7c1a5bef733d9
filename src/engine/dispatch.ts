/** Gives free slots to the steps that wait for one, in listed order. */
import { limits } from '../limits.js';
import type { Call, JsonObject } from '../protocol.js';
import { resolveArgs } from './arguments.js';
import { stopIfSpent } from './budget.js';
import { askAgain, inheritsDoubt } from './doubt.js';
import { cutShort, isHalted, mayFinish } from './ending.js';
import { questionFor, judge } from './judge.js';
import type { JobCommand } from './messages.js';
import { idempotencyKey } from './names.js';
import { askForSubPlan } from './planner.js';
import { attemptsLeft } from './retry.js';
import { hasTime, issue, type Room } from './room.js';
import { invariant, startJob, type Run, type Step } from './run.js';
import { calleeOf, effectOf, setStage, startStep } from './steps.js';
import { sizeOf } from './values.js';

const defaultTimeoutMs = 10 * 60_000;
const codeTimeoutMs = 10_000;
const batchedCallBytes = 200;

function freeSlots({ state: { plan, environment }, slots }: Run): number {
  return Math.min(plan.settings.concurrency, environment.ceilings.concurrency, limits.callsInFlight) - slots;
}

function firstQueued(run: Run): Step | undefined {
  return isHalted(run) ? undefined : run.queued.first((step) => step.record.stage === 'queued');
}

/** The step that gets the next slot, if one is free. What follows from a call is part of it, and is never held back. */
export function nextInQueue(run: Run): Step | undefined {
  if (freeSlots(run) <= 0) return undefined;
  return run.following.first((step) => step.record.stage === 'following') ?? firstQueued(run);
}

/** Whether the run has moves to make that only a lack of room has held back. */
export function awaitsRoom(run: Run): boolean {
  const hasCheck = run.unchecked.size > 0 && run.checking < limits.checksInFlight;
  return (
    hasCheck ||
    run.closing.length > 0 ||
    (!isHalted(run) && run.ready.peek() !== undefined) ||
    nextInQueue(run) !== undefined
  );
}

/** Sets a step to work, unless its arguments fail it. */
function take(run: Run, step: Step): boolean {
  // What follows may be the judgment of the very failure to resolve them.
  const problem = step.record.stage === 'following' ? null : resolveArgs(run, step);
  if (problem) {
    judge(run, step, problem);
    return false;
  }
  startStep(run, step);
  setStage(run, step, 'working');
  return true;
}

export function dispatch(run: Run, step: Step, room: Room): void {
  const { record } = step;
  const following = record.stage === 'following';
  if (following && !mayFinish(run, step)) return cutShort(run, step);
  if (!following && step.spec.action.kind === 'llm' && stopIfSpent(run)) return;
  if (!following && batchSize(run, step) > 1) return dispatchBatch(run, step, room);
  // The doubt may have arisen while this step waited for a decision or a slot.
  if (!following && inheritsDoubt(run, step)) return askAgain(run, step);
  if (!take(run, step)) return;
  run.slots++;
  issue(run, following ? followUpCommand(run, step) : workCommand(run, step), room);
}

function batchSize(run: Run, step: Step): number {
  const { spec, index, group } = step;
  if (index === undefined || spec.action.kind === 'plan' || effectOf(run, step) === 'write') return 1;
  return Math.min(spec.forEach?.batch ?? 1, group.open);
}

function dispatchBatch(run: Run, first: Step, room: Room): void {
  const size = batchSize(run, first);
  const steps: Step[] = [];
  let bytes = 0;
  for (
    let step: Step | undefined = first;
    step?.group === first.group &&
    steps.length < size &&
    bytes < limits.batchBytes &&
    (step === first || hasTime(room));
    step = firstQueued(run)
  ) {
    const problem = resolveArgs(run, step);
    if (problem && steps.length === 0) return judge(run, step, problem);
    // Its failure may stop the run, so it waits until this batch is on its way.
    if (problem) break;
    take(run, step);
    steps.push(step);
    bytes += batchedCallBytes + sizeOf(step.record.args);
  }
  // The free slots are shared among the batches that are left, so that one large batch still runs side by side.
  const batchesLeft = Math.ceil(first.group.active / size);
  const lanes = Math.min(steps.length, Math.ceil(freeSlots(run) / batchesLeft));
  run.slots += lanes;
  const job = startJob(run, { kind: 'batch', steps: steps.map(({ id }) => id), lanes, startedAt: run.state.now });
  const maxAttempts = steps.reduce((least, step) => Math.min(least, temporalAttempts(run, step)), Infinity);
  issue(run, { type: 'batch', job, calls: steps.map((step) => callOf(run, step)), lanes, maxAttempts }, room);
}

/** The engine must hear of every attempt that may do harm, costs tokens or carries feedback. */
function temporalAttempts(run: Run, step: Step): number {
  return effectOf(run, step) === 'write' || step.spec.action.kind === 'llm' || step.record.feedback !== undefined
    ? 1
    : Math.max(1, attemptsLeft(step));
}

function followUpCommand(run: Run, step: Step): JobCommand {
  const { id, spec, record } = step;
  switch (invariant(record.followUp, `what follows for ${id}`)) {
    case 'judge':
      return { type: 'judge', job: startJob(run, { kind: 'judge', step: id }), question: questionFor(run, step) };
    case 'reconcile':
      return {
        type: 'reconcile',
        job: startJob(run, { kind: 'reconcile', step: id }),
        call: { ...callOf(run, step), attempt: Math.max(1, record.attempts ?? 0) },
      };
    case 'expect': {
      const check = { tool: null, output: record.output ?? null, expect: spec.expect };
      return { type: 'check', job: startJob(run, { kind: 'expect', step: id }), check };
    }
  }
}

function workCommand(run: Run, step: Step): JobCommand {
  const { record, spec } = step;
  if (spec.action.kind === 'plan') return askForSubPlan(run, step, startJob(run, { kind: 'plan', step: step.id }));
  // Only a person's word or the tool's own brings a step in doubt this far.
  if (record.mayRepeat) record.doubt = record.unsettled = record.mayRepeat = undefined;
  const call = callOf(run, step);
  const effect = effectOf(run, step);
  const job = startJob(run, { kind: 'call', step: step.id, startedAt: run.state.now });
  const maxAttempts = temporalAttempts(run, step);
  return { type: 'call', job, call, effect, maxAttempts, retry: spec.retry };
}

function callOf(run: Run, step: Step): Call {
  const { spec, record } = step;
  return {
    stepId: step.id,
    tool: invariant(calleeOf(spec), `the tool of ${step.id}`),
    args: argumentsOf(step),
    secrets: record.secrets,
    idempotencyKey: idempotencyKey(run, step),
    attempt: (record.attempts ?? 0) + 1,
    feedback: record.feedback,
    timeoutMs: spec.timeoutMs ?? (spec.action.kind === 'code' ? codeTimeoutMs : defaultTimeoutMs),
    expect: spec.expect,
  };
}

function argumentsOf({ spec: { action }, record: { args = {} } }: Step): JsonObject {
  if (action.kind === 'code') return { language: action.language, source: action.source, variables: args };
  return action.kind === 'llm'
    ? { ...args, model: action.model ?? 'default', ...(action.schema && { schema: action.schema }) }
    : args;
}
