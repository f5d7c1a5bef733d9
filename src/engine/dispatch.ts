/** Gives free slots to the steps that wait for one, in listed order. */
import { limits } from '../limits.js';
import { defaultRetry, type Call } from '../protocol.js';
import { resolveArgs } from './arguments.js';
import { isHalted } from './ending.js';
import { failStep } from './failure.js';
import { idempotencyKey } from './names.js';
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

export function attemptsLeft({ spec, record }: Step): number {
  return (record.attemptLimit ?? (spec.retry ?? defaultRetry).attempts) - (record.attempts ?? 0);
}

/** The step that gets the next slot, if one is free. */
export function nextInQueue(run: Run): Step | undefined {
  const { plan, environment } = run.state;
  const slots = Math.min(plan.settings.concurrency, environment.ceilings.concurrency, limits.callsInFlight);
  if (run.slots >= slots || isHalted(run)) return undefined;
  return run.queued.first((step) => step.record.stage === 'queued');
}

export function dispatch(run: Run, step: Step, room: Room): void {
  const problem = resolveArgs(run, step);
  if (problem) {
    failStep(run, step, problem);
    return;
  }
  startStep(run, step);
  setStage(run, step, 'working');
  run.slots++;
  // Only a person's word or the tool's own brings a step in doubt this far.
  step.record.doubt = undefined;
  const call = callOf(run, step);
  const effect = effectOf(run, step);
  const job = startJob(run, { kind: 'call', step: step.id, startedAt: run.state.now });
  const maxAttempts = effect === 'write' || call.feedback !== undefined ? 1 : attemptsLeft(step);
  run.commands.push({ type: 'call', job, call, effect, maxAttempts, retry: step.spec.retry });
  room.bytes -= commandBytes + sizeOf(call.args);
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
