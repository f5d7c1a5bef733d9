import { Context } from '@temporalio/activity';
import { isGrpcServiceError, QueryNotRegisteredError, WorkflowNotFoundError } from '@temporalio/client';
import { filterText, isRefusedMemo, type JsonObject, terminatedWhileStuck } from '../protocol.js';
import { claimKey, isTakenForRemoval, resumeKey } from '../storage/run-keys.js';
import { archivedState } from './archived-state.js';
import type { Resources } from './resources.js';

const failedPrecondition = 9;
const executionId = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Reads the state of an ended execution of this workflow id, or says why it cannot be resumed. */
export async function loadRun(resources: Resources, execution: string): Promise<object | string> {
  const { client, info } = Context.current();
  const { workflowId = '', runId } = info.workflowExecution ?? {};
  const unknown = `The run has no execution "${execution}" to resume.`;
  if (!executionId.test(execution) || execution === runId) return unknown;
  if (await isTakenForRemoval(resources.store, execution))
    return 'The run is being deleted. If that was cut short, `dplan delete` finishes it.';
  try {
    const handle = client.workflow.getHandle(workflowId, execution);
    const { status, startTime, memo } = await handle.describe();
    if (status.name === 'CONTINUED_AS_NEW' || isRefusedMemo(memo))
      return 'That execution is not the one that ended last.';
    const query = `WorkflowId = ${filterText(workflowId)} AND StartTime > '${startTime.toISOString()}'`;
    for await (const later of client.workflow.list({ query })) {
      // An execution with no memo never got as far as a step. One that is listed as open is a stale row.
      const ran = later.memo?.run !== undefined && !isRefusedMemo(later.memo);
      if (ran && later.runId !== runId && later.runId !== execution) return 'That execution has been resumed already.';
    }
    // An execution that was cut short may have gone on after it archived.
    const ended = status.name === 'COMPLETED' || status.name === 'FAILED';
    const archived = ended ? await archivedState(client, resources.store, { workflowId, runId: execution }) : null;
    if (archived !== null) return archived;
    // Release 0.1.0 archived no state either. A worker replays the history to answer.
    const state = await handle.query<JsonObject | null>('state');
    if (state === null) return 'The run ended before its plan was checked. Start it again under another id.';
    // A resume that was terminated before it had loaded anything stands for the execution that it named.
    return typeof state.resumes === 'string' ? await loadRun(resources, state.resumes) : state;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError || error instanceof QueryNotRegisteredError) return unknown;
    const failure = error instanceof Error ? error.cause : undefined;
    if (isGrpcServiceError(failure) && Number(failure.code) === failedPrecondition)
      return `The run ${JSON.stringify(workflowId)} cannot be read. ${terminatedWhileStuck}`;
    throw error;
  }
}

/** Starting twice from one state would repeat work, and the list of executions may lag. The store does not. */
export async function claimResume({ store }: Resources, execution: string): Promise<boolean> {
  return claimKey(store, resumeKey(execution), Context.current().info.workflowExecution?.runId ?? '');
}
