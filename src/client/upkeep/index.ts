/** Deletes ended runs, with all that only they need. */
import { parseDuration } from '../../expression/duration.js';
import { limits } from '../../limits.js';
import { filterText, lockWorkflowType, workflowType } from '../../protocol.js';
import { executionsIn, listRemovals, newRemovalPath, putRemoval } from '../../storage/removals.js';
import { signedStarts } from '../../storage/run-keys.js';
import { severally } from '../../storage/severally.js';
import { bytesOf } from '../../storage/sweep.js';
import type { Temporal } from '../connection.js';
import { unknownRun, UsageError } from '../errors.js';
import { type Execution, findRun } from '../executions.js';
import { finishRemovals } from './finish.js';
import { namesakeFinder, namespaceIdOf } from './namespaces.js';
import { deleteExecution, listNames } from './records.js';
import { releasedByForgotten } from './release.js';
import { takeRun } from './take.js';

/** Which ended runs to remove. */
export interface PruneOptions {
  /** How long ago a run must have ended, with a unit: `30d`, `12h`. */
  olderThan: string;
  /** Say what would go, and change nothing. */
  dryRun?: boolean;
}

/** What `delete` or `prune` removed. */
export interface Deleted {
  /** The runs' ids. */
  runs: string[];
  /** The space freed in the store. */
  bytes: number;
  /** What was left, and why. Absent if nothing was. */
  kept?: string[];
}

function deleted(runs: string[], bytes: number, kept: string[]): Deleted {
  return { runs: [...new Set(runs)].sort(), bytes, ...(kept.length > 0 && { kept }) };
}

export async function deleteRun(temporal: Temporal, runId: string): Promise<Deleted> {
  const { store } = temporal;
  const namespaceId = await namespaceIdOf(temporal);
  const earlier = await listRemovals(store, namespaceId);
  const isBegun = earlier.some((removal) => removal.runId === runId && !removal.isReported);
  if (!isBegun) await findRun(temporal, runId);
  const taking = {
    namespaceId,
    taken: executionsIn(earlier),
    dryRun: false,
    wants: () => true,
    findNamesake: namesakeFinder(temporal),
  };
  const taken = await takeRun(temporal, runId, taking);
  if (typeof taken === 'string') throw new UsageError('run_open', taken);
  if (!taken && !isBegun) throw unknownRun(runId);
  // Two commands whose runs share a blob would each leave it to the other, unless one sees both removals.
  const { bytes, kept } = await finishRemovals(temporal, await listRemovals(store, namespaceId), false);
  return deleted([runId], bytes + (taken?.bytes ?? 0), [...(taken?.kept ?? []), ...kept]);
}

/** A bare number is refused: whoever writes 30 may mean days. */
function ageMsOf(age: unknown): number {
  const ms = typeof age === 'string' && /[a-z]/.test(age) ? parseDuration(age) : undefined;
  if (ms !== undefined) return ms;
  const fix = 'Give a number and a unit (s, m, h or d), such as 30d or 12h.';
  throw new UsageError('invalid_age', `The age ${JSON.stringify(age)} cannot be read. ${fix}`);
}

export async function pruneRuns(temporal: Temporal, { olderThan, dryRun = false }: PruneOptions): Promise<Deleted> {
  const { store, taskQueue } = temporal;
  const leastAgeMs = ageMsOf(olderThan);
  const cutoff = new Date(Math.max(0, Date.now() - leastAgeMs));
  const closed = (type: string): string =>
    `WorkflowType = ${filterText(type)} AND TaskQueue = ${filterText(taskQueue)} AND CloseTime < '${cutoff.toISOString()}'`;
  const wants = ({ closedAt, ...execution }: Execution): boolean =>
    execution.taskQueue === taskQueue && closedAt !== null && new Date(closedAt) < cutoff;

  const namespaceId = await namespaceIdOf(temporal);
  const earlier = await listRemovals(store, namespaceId);
  const taking = { namespaceId, taken: executionsIn(earlier), dryRun, wants, findNamesake: namesakeFinder(temporal) };
  const ids = new Set((await listNames(temporal, closed(workflowType))).map(({ workflowId }) => workflowId));
  const outcomes = await severally([...ids], (runId) => takeRun(temporal, runId, taking));
  const taken = outcomes.filter((each) => each !== null && typeof each !== 'string');
  const begun = [...earlier, ...taken.map(({ removal }) => removal)];

  const skipped = new Set(begun.flatMap(({ claims }) => claims));
  for (const released of await releasedByForgotten(temporal, namespaceId, { leastAgeMs, skipped })) {
    const path = newRemovalPath(namespaceId);
    const removal = { ...released, path, startedAt: null, isRun: false, executions: [], isReported: false };
    if (!dryRun) await putRemoval(store, removal);
    begun.push(removal);
  }
  if (!dryRun) {
    const locks = (await listNames(temporal, closed(lockWorkflowType))).filter(({ isClosed }) => isClosed);
    await severally(locks, (lock) => deleteExecution(temporal, lock));
    const stale = (await store.entries(signedStarts)).filter(({ ageMs }) => ageMs > limits.signing.usedStartMs);
    await store.remove(stale.map(({ path }) => path));
  }

  const { bytes, kept } = await finishRemovals(
    temporal,
    dryRun ? begun : await listRemovals(store, namespaceId),
    dryRun,
  );
  const runs = begun.filter(({ isRun, isReported }) => isRun && !isReported).map(({ runId }) => runId);
  const reasons = outcomes.flatMap((each) => (typeof each === 'string' ? each : (each?.kept ?? [])));
  return deleted(runs, bytes + bytesOf(taken), [...reasons, ...kept]);
}
