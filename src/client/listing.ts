import { limits } from '../limits.js';
import type { InboxEntry } from '../protocol/inbox.js';
import { filterText, type Request } from '../protocol.js';
import { severally } from '../storage/severally.js';
import type { Temporal } from './connection.js';
import { SilentQueueError, UnreachableError, UsageError } from './errors.js';
import { listExecutions, type Execution } from './executions.js';
import { RunReader } from './reader.js';
import { summarize } from './run-summary.js';

export interface Inbox {
  entries: InboxEntry[];
  /** The runs whose requests could not be read, and are left out. */
  unread: Map<string, Error>;
}

/** Continuing as new may leave two executions of a run open in the index for a moment. */
async function listOpenRuns(temporal: Temporal): Promise<Execution[]> {
  const filter = `TaskQueue = ${filterText(temporal.taskQueue)} AND ExecutionStatus = 'Running'`;
  const newest = new Map<string, Execution>();
  for (const execution of await listExecutions(temporal, filter)) {
    if (!newest.has(execution.runId)) newest.set(execution.runId, execution);
  }
  return [...newest.values()];
}

/** The open requests of every run, oldest first. */
export async function listRequests(temporal: Temporal): Promise<Inbox> {
  const unread = new Map<string, Error>();
  let silence: SilentQueueError | null = null;
  const ask = async (runId: string): Promise<Request[]> => {
    try {
      // Each further query would only wait out the same silence.
      if (silence) throw silence;
      return await new RunReader(temporal, runId).requests();
    } catch (error) {
      if (!(error instanceof Error) || (error instanceof UsageError && error.code === 'client_closed')) throw error;
      if (error instanceof UnreachableError && error.code === 'temporal_unreachable') throw error;
      if (error instanceof SilentQueueError) silence = error;
      unread.set(runId, error);
      return [];
    }
  };
  const entriesOf = async (execution: Execution): Promise<InboxEntry[]> => {
    if (!execution.memo.run) return [];
    const { run_id, plan_id, goal, started_by } = summarize(execution);
    const requests = execution.memo.run.requests ?? (await ask(run_id));
    return requests.map((request) => ({ run_id, ...request, plan_id, goal, started_by }));
  };
  const entries = (await severally(await listOpenRuns(temporal), entriesOf, limits.client.inboxQueries)).flat();
  return { entries: entries.sort((a, b) => Date.parse(a.opened_at) - Date.parse(b.opened_at)), unread };
}
