/** Puts the quick reads that a transition begins into one activity, with the stretch of calls that follows them. */
import { limits } from '../../limits/versioned.js';
import type { SharedCall } from '../../protocol.js';
import { callOf, startCall } from '../calls/commands.js';
import { bytesOfCall, type Capacity, hasTime, issue } from '../run/capacity.js';
import { freeSlots, invariant, type Run, startJob, type Step } from '../run/run.js';
import type { StretchedCall } from '../run/state.js';
import { isWayClear } from './eligible.js';
import { Forecast } from './forecast.js';
import { Layout } from './layout.js';
import { reachOf } from './pace.js';

/** The step has begun, and has its arguments. */
export function gather(run: Run, step: Step, capacity: Capacity): void {
  const gathered = (run.gathered ??= { steps: [], bytes: 0 });
  gathered.steps.push(step);
  gathered.bytes += bytesOfCall(step.record.attempt.args);
  run.slots++;
  if (gathered.bytes >= limits.sharing.bytes) sendGathered(run, capacity);
}

export function sendGathered(run: Run, capacity: Capacity): void {
  if (!run.gathered) return;
  const { steps, bytes } = run.gathered;
  run.gathered = undefined;
  run.slots -= steps.length;
  const { ahead, values, lanes } = layOutAhead(run, steps, bytes, capacity);
  if (steps.length + ahead.length === 1)
    return issue(run, startCall(run, invariant(steps[0], 'a gathered step')), capacity);
  const calls = [...steps.map((step) => callOf(run, step)), ...ahead];
  const job = startJob(run, { kind: 'stretch', calls: calls.map(remembered), lanes, startedAt: run.state.now });
  for (const { stepId } of ahead) run.reserved.add(stepId);
  issue(run, { type: 'stretch', job, stretch: { calls, values } }, capacity);
}

function remembered({ stepId: step, tool, args, after, template }: SharedCall): StretchedCall {
  if (after === undefined) return { step, tool, state: 'begun' };
  return { step, tool, state: 'ahead', after, args: template ? undefined : args };
}

function layOutAhead(
  run: Run,
  begun: Step[],
  bytes: number,
  capacity: Capacity,
): { ahead: SharedCall[]; values: Layout['values']; lanes: number } {
  const ahead: SharedCall[] = [];
  if (bytes >= limits.sharing.bytes || !isWayClear(run)) return { ahead, values: [], lanes: begun.length };
  const forecast = new Forecast(run, begun, freeSlots(run));
  const layout = new Layout(run, forecast.places, bytes);
  const reach = reachOf(run);
  for (const [step, after] of forecast.steps()) {
    const call = ahead.length < reach && hasTime(capacity) ? layout.callFor(step, after) : undefined;
    if (!call) break;
    ahead.push(call);
  }
  return { ahead, values: layout.values, lanes: forecast.lanes };
}
