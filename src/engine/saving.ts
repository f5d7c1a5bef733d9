/** A run as plain JSON, to pass from one execution to the next. */
import { runOf } from './create.js';
import { resumeUndo } from './rollback.js';
import { stepAt, type Run } from './run.js';
import type { SavedRun } from './state.js';

export function saveRun({ state, requests, jobs, untold }: Run): SavedRun {
  return { format: 1, state, requests: [...requests.values()], jobs: [...jobs], untold: [...untold] };
}

/** Jobs that were in flight are not taken up: the execution that had them is gone. */
export function restoreRun({ state, requests, untold }: SavedRun): Run {
  const run = runOf(state);
  resumeUndo(run);
  for (const open of requests) {
    const { id, step_id } = open.request;
    run.requests.set(id, open);
    if (open.held.length > 0) run.unchecked.add(id);
    for (const { token } of open.held) if (token !== undefined) run.receipts.set(token, null);
    if (step_id !== null) stepAt(run, step_id).requestId = id;
  }
  run.untold = new Set(untold);
  for (const decision of state.decisions) if (decision.token !== undefined) run.receipts.set(decision.token, decision);
  return run;
}
