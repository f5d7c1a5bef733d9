/** The activity that quick reads share. It reports by its result, or by signals once a call has turned out slow. */
import { setMaxListeners } from 'node:events';
import { Context } from '@temporalio/activity';
import { StretchCursor } from '../calls/stretch.js';
import { limits } from '../limits.js';
import { type Call, type CallResult, reportSignal, type Stretch, type StretchReport } from '../protocol.js';
import { messageOf } from '../thrown.js';
import { logSharedEnd } from './attempt-log.js';
import { handBackTime, repeatable } from './call.js';
import { logsStored } from './logs.js';
import type { Resources } from './resources.js';

const { slowMs } = limits.sharing;

/** The calls in flight. Each that ends begins those that waited for it. */
class Calls {
  /** By place: when each began, the oldest first. */
  private readonly running = new Map<number, number>();
  private readonly stopAt = performance.now() + limits.stretchMs;
  private readonly cancelled = Context.current().cancellationSignal;
  private wake?: () => void;
  private bug?: { error: unknown };

  constructor(
    private readonly cursor: StretchCursor,
    private readonly make: (call: Call) => Promise<CallResult>,
  ) {
    setMaxListeners(0, this.cancelled);
    this.begin();
  }

  get areOver(): boolean {
    return this.running.size === 0;
  }

  /** How long it is until the oldest counts as slow. */
  get patienceMs(): number {
    const [oldest = -Infinity] = this.running.values();
    return oldest + slowMs - performance.now();
  }

  /** Waits until all are over, or for so long. */
  async outwait(ms: number): Promise<void> {
    if (!this.areOver) {
      const timer = setTimeout(() => this.wake?.(), ms);
      await new Promise<void>((resolve) => (this.wake = resolve));
      clearTimeout(timer);
    }
    if (this.bug) throw this.bug.error;
  }

  private begin(): void {
    for (;;) {
      const now = performance.now();
      if (now >= this.stopAt || this.cancelled.aborted) this.cursor.stop();
      const next = this.cursor.next();
      if (!next) break;
      const [at, call] = next;
      this.running.set(at, now);
      this.make(call)
        .then((result) => this.end(at, result))
        .catch((error: unknown) => (this.bug = { error }));
    }
    if (this.areOver) this.wake?.();
  }

  private end(at: number, result: CallResult): void {
    this.running.delete(at);
    this.cursor.end(at, result);
    this.begin();
  }
}

/** Says whether the run has got the report. What it has not, goes with the next. */
async function send(job: number, report: StretchReport): Promise<boolean> {
  const { client, info, log } = Context.current();
  const { workflowId = '', runId } = info.workflowExecution ?? {};
  await logsStored();
  try {
    await client.workflow.getHandle(workflowId, runId).signal(reportSignal, job, report);
    return true;
  } catch (error) {
    log.warn('Finished reads wait to be reported', { error: messageOf(error) });
    return false;
  }
}

/** Reports until the rest fits in the activity's result. The first signal also gives back the calls that are not made. */
async function reportAsTheyEnd(job: number, cursor: StretchCursor, calls: Calls): Promise<StretchReport> {
  let hasReported = false;
  for (;;) {
    const { report, isWhole } = cursor.report();
    if (isWhole && calls.areOver) return report;
    if (hasReported && report.results.length === 0) {
      await calls.outwait(slowMs);
    } else if (await send(job, report)) {
      cursor.forget(report);
      hasReported = true;
      if (isWhole) await calls.outwait(slowMs);
    } else {
      // The engine asks again for whatever it is not told of.
      if (calls.areOver) return cursor.report().report;
      await calls.outwait(limits.storeRetryMs);
    }
  }
}

export async function attemptStretch(resources: Resources, job: number, stretch: Stretch): Promise<StretchReport> {
  const cursor = new StretchCursor(stretch);
  const handBackAt = handBackTime();
  const calls = new Calls(cursor, async (call) => {
    const result = await repeatable(resources, { ...call, effect: 'read' }, handBackAt);
    logSharedEnd(call, result, resources.catalog.config.log);
    return result;
  });
  do await calls.outwait(calls.patienceMs);
  while (calls.patienceMs > 0);
  cursor.stop();
  return reportAsTheyEnd(job, cursor, calls);
}
