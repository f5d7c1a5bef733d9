/** Gives up on calls that a worker makes ahead, once the run has gone another way than was forecast. */
import { own } from '../../protocol.js';
import type { Run } from '../run/run.js';
import type { StretchedCall, StretchJob } from '../run/state.js';
import { isGoingOn } from './eligible.js';
import { sharingOf } from './pace.js';

export function aheadIn({ calls }: StretchJob): StretchedCall[] {
  return calls.filter(({ state }) => state === 'ahead');
}

/** The step's own call may come to differ from the one that was made ahead, and one key never serves two. */
export function spendKey(run: Run, { step }: StretchedCall): void {
  const spent = (sharingOf(run).spentKeys ??= {});
  spent[step] = (own(spent, step) ?? 0) + 1;
}

/** The keys are spent now and only now: a revision may go on to put one into the arguments of a write. */
export function withdraw(run: Run, job: StretchJob, reason: string): void {
  if (job.withdrawn !== undefined) return;
  job.withdrawn = reason;
  for (const call of aheadIn(job)) spendKey(run, call);
}

export function withdrawStretches(run: Run, reason: string): void {
  if (run.reserved.size === 0) return;
  for (const job of run.jobs.values()) if (job.kind === 'stretch') withdraw(run, job, reason);
}

export function whyHalted({ state }: Run): string {
  return state.ending ? 'the run is ending early' : state.paused ? 'the run was paused' : 'the run needs a new plan';
}

export function withdrawIfHalted(run: Run): void {
  if (!isGoingOn(run)) withdrawStretches(run, whyHalted(run));
}
