import type { Run } from '../client.js';
import { limits } from '../limits.js';
import { type Summary, summaryOf } from '../protocol/overview.js';
import { hasEnded, type Report, type Request, type RunStatus, takesBlanketYes, type Watch } from '../protocol.js';

/** What shows a run while it is followed. */
export interface View {
  /** Whether `update` is to be given events. */
  readonly showsEvents: boolean;
  update: (watch: Watch) => void | Promise<void>;
  /** With one, a blocked run is followed until it gives up. */
  readonly asker?: Asker;
  /** Gives the terminal back at once. */
  stop?: () => void;
  /** Stops, and waits until nothing more will be printed. */
  close?: () => Promise<void>;
}

/** What puts a run's requests to a person, while the run is followed on. */
export interface Asker {
  consider: (watch: Watch, isLeftToYes: (request: Request) => boolean) => void;
  /** Fires when nothing that is left to ask could move the run. */
  readonly gaveUp: AbortSignal;
}

export interface FollowOptions {
  until: 'blocked' | 'done';
  /** Pass over the events up to this `seq`, or up to the present. */
  after: number | 'now';
  /** Give each approval that the policy does not demand, and that names no approvers. */
  yes?: boolean;
  /** Stops following, and leaves the run as it is. */
  signal: AbortSignal;
  /** Read the whole report at the end. */
  whole?: boolean;
}

interface Standing {
  summary: Summary;
  report: Report | null;
}

async function standingOf(run: Run, { whole }: FollowOptions): Promise<Standing> {
  const report = whole ? await run.status() : null;
  return { summary: report ? summaryOf(report) : await run.summary(), report };
}

/** Follows a run until it ends, is blocked or the signal fires, and gives how it stands then. Prints nothing. */
export async function follow(run: Run, view: View, options: FollowOptions): Promise<Standing> {
  const { asker } = view;
  const until = asker ? 'done' : options.until;
  const signal = asker ? AbortSignal.any([options.signal, asker.gaveUp]) : options.signal;
  const approver = options.yes ? new Approver(run, signal) : null;
  const isLeftToYes = (request: Request): boolean => approver?.mayApprove(request) ?? false;
  const stopsAt = (status: RunStatus): boolean => hasEnded(status) || (until === 'blocked' && status !== 'running');
  try {
    const after = view.showsEvents ? (options.after === 'now' ? await lastSeq(run, signal) : options.after) : null;
    for await (const watch of run.watch({ after, signal })) {
      await view.update(watch);
      if (await approver?.approveOpen(watch)) continue;
      if (hasMoreEvents(watch)) continue;
      asker?.consider(watch, isLeftToYes);
      if (!stopsAt(watch.status)) continue;
      // Someone may have decided since the watch was taken, so the summary has the last word.
      const standing = await standingOf(run, options);
      const { summary } = standing;
      if (stopsAt(summary.status) && !(approver && (await run.requestsOf(summary)).some(isLeftToYes))) return standing;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return standingOf(run, options);
}

function hasMoreEvents({ events, last_seq }: Watch): boolean {
  return (events.at(-1)?.seq ?? last_seq) < last_seq;
}

/** Null if the run has ended, since no event is then to come. */
async function lastSeq(run: Run, signal: AbortSignal): Promise<number | null> {
  for await (const watch of run.watch({ after: null, signal })) return hasEnded(watch.status) ? null : watch.last_seq;
  return 0;
}

class Approver {
  /** A request is tried once: if that was refused, another try would be too. */
  private readonly tried = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly signal: AbortSignal,
  ) {}

  mayApprove({ id, kind, reason, count }: Request): boolean {
    return kind === 'approval' && takesBlanketYes({ reason }) && count === undefined && !this.tried.has(id);
  }

  /** Tells whether it sent any decision, which makes the watch out of date. */
  async approveOpen(watch: Watch): Promise<boolean> {
    const open = watch.open_requests > watch.requests.length ? await this.run.requests() : watch.requests;
    const ids = open.filter((request) => this.mayApprove(request)).map((request) => request.id);
    for (let start = 0; start < ids.length; start += limits.approvalsAtOnce) {
      this.signal.throwIfAborted();
      await Promise.all(ids.slice(start, start + limits.approvalsAtOnce).map((id) => this.approve(id)));
    }
    return ids.length > 0;
  }

  private async approve(id: string): Promise<void> {
    this.tried.add(id);
    await this.run.decide({ request_id: id, decision: 'approve', reason: '--yes' });
  }
}
