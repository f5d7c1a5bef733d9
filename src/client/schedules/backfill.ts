/** Runs the times of a schedule that lie in the past and have no run. */
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { optionalDateToTs } from '@temporalio/common/time';
import { limits } from '../../limits.js';
import { workflowType } from '../../protocol.js';
import { severally } from '../../storage/severally.js';
import { utcText } from '../../triggers/zone.js';
import { UsageError } from '../errors.js';
import { latestExecution } from '../executions.js';
import { memoOfFiring, overlapPolicies } from './definition.js';
import { type Described, queuedIn, type ScheduleHandle, takenBy } from './handle.js';
import { inTurn } from './turn.js';

export interface Backfilled {
  /** Oldest first. Unless `overlap` is `allow`, each run comes to exist when the one before it has ended. */
  runs: { time: string; run_id: string }[];
  /** The times that have a run, whatever came of it. */
  left_alone: { time: string; run_id: string }[];
}

function runIdAt(handle: ScheduleHandle, time: number): string {
  return `${handle.id}-${utcText(time)}`;
}

async function timesWhere(times: number[], holds: (time: number) => Promise<boolean>): Promise<Set<number>> {
  const held = await severally(times, holds, limits.schedules.callsAtOnce);
  return new Set(times.filter((_, index) => held[index]));
}

/** Says whether the time had no run. */
async function start(handle: ScheduleHandle, time: number): Promise<boolean> {
  const { temporal, name } = handle;
  const options = {
    workflowId: runIdAt(handle, time),
    taskQueue: temporal.taskQueue,
    memo: { ...memoOfFiring(name) },
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
  } as const;
  const args = [{ trigger: { name, kind: 'schedule', time: utcText(time) } }];
  try {
    await temporal.call(({ workflows }) => workflows.start(workflowType, { ...options, args }));
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

async function lacksRun(handle: ScheduleHandle, time: number): Promise<boolean> {
  try {
    await latestExecution(handle.temporal, runIdAt(handle, time));
    return false;
  } catch (error) {
    if (error instanceof UsageError && error.code === 'unknown_run') return true;
    throw error;
  }
}

/** Has the schedule run the times one after another. Under `skip` it would run the first and drop the rest. */
async function queue(handle: ScheduleHandle, times: number[]): Promise<Set<number>> {
  if (queuedIn(await handle.describe()) > 0) {
    throw new UsageError(
      'schedule_busy',
      `The schedule of ${JSON.stringify(handle.name)} has firings that wait for their turn, and a backfill might repeat them. Try again when \`dplan triggers\` shows none.`,
    );
  }
  const missing = await timesWhere(times, (time) => lacksRun(handle, time));
  if (missing.size === 0) return missing;
  const stamps = times.filter((time) => missing.has(time)).map((time) => optionalDateToTs(new Date(time)));
  const backfillRequest = stamps.map((at) => ({ startTime: at, endTime: at, overlapPolicy: overlapPolicies.queue }));
  const before = takenBy(await handle.describe());
  await handle.patch({ backfillRequest });
  return handle.until(async () => (takenBy(await handle.describe()) > before ? missing : undefined));
}

async function pastTimes(handle: ScheduleHandle, seen: Described, from: number, to: number): Promise<number[]> {
  const { settleMs, backfillTimes } = limits.schedules;
  const latest = Date.now() - (seen.schedule?.state?.paused ? 0 : settleMs);
  const times = await handle.timesBetween(from - 1, Math.min(to, latest));
  const last = times[backfillTimes - 1];
  if (last === undefined || times.length === backfillTimes) return times;
  throw new UsageError(
    'invalid_time',
    `A backfill takes at most ${backfillTimes} times, and this range has more. End it at ${utcText(last)}, and do the rest after that.`,
  );
}

/** `from` and `to` are both in the range. */
export async function backfill(handle: ScheduleHandle, from: number, to: number): Promise<Backfilled> {
  const seen = await handle.describe();
  const times = await pastTimes(handle, seen, from, to);
  const taken =
    seen.schedule?.policies?.overlapPolicy === overlapPolicies.allow
      ? await timesWhere(times, (time) => start(handle, time))
      : await inTurn(handle, () => queue(handle, times));
  const entryOf = (time: number): Backfilled['runs'][number] => ({
    time: utcText(time),
    run_id: runIdAt(handle, time),
  });
  return {
    runs: times.filter((time) => taken.has(time)).map(entryOf),
    left_alone: times.filter((time) => !taken.has(time)).map(entryOf),
  };
}
