/** A copy of a run's state, as the engine holds it. Nothing that is done to the copy reaches the run. */
import { archivedState } from '../activities/archived-state.js';
import { latestVersion, restoreEnded, restoreRun, type Run, tryRestore } from '../engine/index.js';
import type { Temporal } from './connection.js';
import { UsageError } from './errors.js';
import { describeExecution, type Execution, findRun, isOpen } from './executions.js';
import { lossOf } from './lost-run.js';
import { closed, queryClosed, queryOpen } from './queries.js';

/** The state that a closed execution left, or why there is none. */
async function savedState(temporal: Temporal, execution: Execution): Promise<object | string> {
  const { runId, executionId, state } = execution;
  const archived =
    state === 'completed' || state === 'failed'
      ? await temporal.call(({ workflows }) =>
          archivedState(workflows, temporal.store, { workflowId: runId, runId: executionId }),
        )
      : null;
  if (archived !== null) return archived;
  const saved = await queryClosed(temporal, execution, { name: 'state' });
  if (saved === null) return 'The run ended before its plan was checked. Start it again under another id.';
  if (typeof saved.resumes !== 'string') return saved;
  return savedState(temporal, await describeExecution(temporal, runId, saved.resumes));
}

/** The run as a resume finds it, or why it cannot be had. */
export async function copyOfEnded(temporal: Temporal, execution: Execution): Promise<Run | string> {
  const saved = (await lossOf(temporal, execution))?.message ?? (await savedState(temporal, execution));
  return typeof saved === 'string' ? saved : tryRestore(execution.runId, saved, latestVersion, restoreEnded);
}

/** The run as it stands, or why it cannot be had. */
export async function copyOfOpen(temporal: Temporal, id: string): Promise<Run | string | typeof closed> {
  const saved = await queryOpen(temporal, id, { name: 'state' });
  if (saved === closed) return closed;
  if (saved === null || typeof saved.resumes === 'string') return 'The first plan is still being checked.';
  return tryRestore(id, saved, latestVersion, restoreRun);
}

export async function restoredRun(temporal: Temporal, id: string): Promise<Run> {
  const execution = await findRun(temporal, id);
  const run = isOpen(execution) ? await copyOfOpen(temporal, id) : await copyOfEnded(temporal, execution);
  if (run === closed) return restoredRun(temporal, id);
  if (typeof run === 'string') throw new UsageError('no_state', run);
  return run;
}
