/** Reads the workflows of locks. */
import { limits } from '../limits.js';
import { lockWorkflowId } from '../protocol/lock-id.js';
import { filterText, type LockStatus, type LockWait, lockWorkflowType } from '../protocol.js';
import { severally } from '../storage/severally.js';
import { grpcFailure, grpcStatus, Temporal } from './connection.js';
import { fetchDescription, latestExecution } from './executions.js';
import { closed, queryOpen } from './queries.js';

async function statusOf(temporal: Temporal, workflowId: string): Promise<LockStatus | null> {
  const answer = await queryOpen(temporal, workflowId, { name: 'lock' });
  return answer === closed || answer.holder === null ? null : answer;
}

/** The locks of the task queue that are held, by name. */
export async function listLocks(temporal: Temporal): Promise<LockStatus[]> {
  const query = `WorkflowType = ${filterText(lockWorkflowType)} AND TaskQueue = ${filterText(temporal.taskQueue)} AND ExecutionStatus = 'Running'`;
  const ids = await temporal.call(async ({ workflows }) => {
    const found = new Set<string>();
    for await (const { workflowId } of workflows.list({ query })) found.add(workflowId);
    return [...found];
  });
  const locks = await severally(ids, (id) => statusOf(temporal, id), limits.client.inboxQueries);
  return locks.filter((lock) => lock !== null).sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function lockHolder(temporal: Temporal, taskQueue: string, name: string): Promise<string | undefined> {
  try {
    const { memo } = (await fetchDescription(temporal, lockWorkflowId(taskQueue, name))).workflowExecutionInfo ?? {};
    return memo?.fields?.holder && (await temporal.decode<string>(memo.fields.holder));
  } catch (error) {
    if (grpcFailure(error)?.code === grpcStatus.notFound) return undefined;
    throw error;
  }
}

/** A run far back in a lock's queue is not told of each new holder, so the lock is asked. Changes the waits in place. */
export async function refreshHolders(
  temporal: Temporal,
  runId: string,
  waiters: { waiting_for?: LockWait }[],
): Promise<void> {
  const waits = waiters.flatMap(({ waiting_for }) => (waiting_for?.holder ? waiting_for : []));
  if (waits.length === 0) return;
  const { taskQueue } = await latestExecution(temporal, runId);
  const names = [...new Set(waits.map(({ lock }) => lock))];
  const holders = await Promise.all(names.map((name) => lockHolder(temporal, taskQueue, name)));
  for (const wait of waits) wait.holder = holders[names.indexOf(wait.lock)] ?? wait.holder;
}
