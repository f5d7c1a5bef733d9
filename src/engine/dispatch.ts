/** Gives free slots to the steps that wait for one, in listed order. */
import { limits } from '../limits.js';
import type { Call } from '../protocol.js';
import { resolveArgs } from './arguments.js';
import { cutShort, isHalted, mayFinish } from './ending.js';
import { questionFor, judge } from './judge.js';
import type { JobCommand } from './messages.js';
import { idempotencyKey } from './names.js';
import { askForSubPlan } from './planner.js';
import { attemptsLeft } from './retry.js';
import { invariant, startJob, type Run, type Step } from './run.js';
import { effectOf, setStage, startStep, toolOf } from './steps.js';
import { sizeOf } from './values.js';

const defaultTimeoutMs = 10 * 60_000;
/** What an activity's command weighs beside its arguments. */
const commandBytes = 1024;

/** How many more bytes of commands the workflow can send just now. */
export interface Room {
  bytes: number;
}

/** The step that gets the next slot, if one is free. What follows from a call is part of it, and is never held back. */
export function nextInQueue(run: Run): Step | undefined {
  const { plan, environment } = run.state;
  if (run.slots >= Math.min(plan.settings.concurrency, environment.ceilings.concurrency, limits.callsInFlight))
    return undefined;
  const following = run.following.first((step) => step.record.stage === 'following');
  return following ?? (isHalted(run) ? undefined : run.queued.first((step) => step.record.stage === 'queued'));
}

export function dispatch(run: Run, step: Step, room: Room): void {
  const following = step.record.stage === 'following';
  if (following && !mayFinish(run, step)) return cutShort(run, step);
  const problem = resolveArgs(run, step);
  if (problem) return judge(run, step, problem);
  startStep(run, step);
  setStage(run, step, 'working');
  run.slots++;
  run.commands.push(following ? followUpCommand(run, step) : workCommand(run, step));
  room.bytes -= commandBytes + sizeOf(step.record.args) + (following ? sizeOf(step.record.output) : 0);
}

function followUpCommand(run: Run, step: Step): JobCommand {
  const { id, spec, record } = step;
  switch (invariant(record.followUp, `what follows for ${id}`)) {
    case 'judge':
      return { type: 'judge', job: startJob(run, { kind: 'judge', step: id }), question: questionFor(run, step) };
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
  const maxAttempts = effect === 'write' || call.feedback !== undefined ? 1 : attemptsLeft(step);
  return { type: 'call', job, call, effect, maxAttempts, retry: spec.retry };
}

function callOf(run: Run, step: Step): Call {
  const { spec, record } = step;
  return {
    stepId: step.id,
    tool: invariant(toolOf(spec), `the tool of ${step.id}`),
    args: record.args ?? {},
    idempotencyKey: idempotencyKey(run, step),
    attempt: (record.attempts ?? 0) + 1,
    feedback: record.feedback,
    timeoutMs: spec.timeoutMs ?? defaultTimeoutMs,
    expect: spec.expect,
  };
}
