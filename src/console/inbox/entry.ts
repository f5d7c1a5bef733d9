import { steeringIn } from '../../protocol/guarded.js';
import type { InboxEntry } from '../../protocol/inbox.js';
import type { Request } from '../../protocol.js';

/** A run of release 0.1.0 does not say who started it. */
export type Entry = Omit<InboxEntry, 'started_by'> & Partial<Pick<InboxEntry, 'started_by'>>;

/** A run that was deleted and started again uses its requests' ids again. */
export function keyOf({ run_id, id, opened_at }: Entry): string {
  return JSON.stringify([run_id, id, opened_at]);
}

export function entryOf(request: Request, run: Omit<Entry, keyof Request>): Entry {
  const { run_id, plan_id, goal, started_by } = run;
  return { ...request, run_id, plan_id, goal, started_by };
}

/**
 * The same for the approvals of one step of one plan, whichever instance or run they are of. One that the guard holds
 * is like no other, since each may be aimed somewhere else.
 */
export function likenessOf(entry: Entry): string {
  const { plan_id, step_id, tool } = entry;
  return JSON.stringify(steeringIn(entry) ? keyOf(entry) : [plan_id, step_id?.replace(/\[\d+\]/g, ''), tool]);
}
