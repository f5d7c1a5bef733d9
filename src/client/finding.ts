/**
 * Finds runs, newest first. Temporal's index narrows the search and the memo decides, so a lacking attribute costs only
 * time. The index holds executions, of which a resume or a long run has several, and cannot sort by when a run began.
 */
import { limits } from '../limits.js';
import { labelsAttribute, labelToken } from '../protocol/labels.js';
import { filterText, hasEnded, own, searchAttributeNames } from '../protocol.js';
import type { Temporal } from './connection.js';
import { type Execution, executionPages, holdsRun, isOpen, listExecutions } from './executions.js';
import { terminationsOf } from './lost-run.js';
import { cursorOf, type Place, readFilter, type RunFilter, type Search } from './run-filter.js';
import { type RunSummary, summarize } from './run-summary.js';
import { searchabilityOf } from './search-attributes.js';

/** One page of a list of runs. */
export interface RunPage {
  runs: RunSummary[];
  /** Null on the last page. */
  next_cursor: string | null;
}

type Rank = Pick<Place, 'startedAt' | 'runId'>;

interface Candidate extends Rank {
  execution: Execution;
  /** When this execution started, which is never before its run. */
  openedAt: number;
  matches: boolean;
}

function newestFirst(a: Rank, b: Rank): number {
  return b.startedAt - a.startedAt || Number(a.runId > b.runId) - Number(a.runId < b.runId);
}

function timeText(ms: number): string {
  return filterText(new Date(ms).toISOString());
}

/** The runs seen so far, each by its newest execution. */
class Candidates {
  private readonly byId = new Map<string, Candidate>();

  constructor(private readonly search: Search) {}

  /** Says whether the execution now stands for a run that is looked for. */
  add(execution: Execution): boolean {
    const { runId } = execution;
    const openedAt = Date.parse(execution.startedAt);
    const known = this.byId.get(runId);
    // An execution that closed between two queries is seen twice.
    const isLater = !known || openedAt > known.openedAt || known.execution.executionId === execution.executionId;
    if (!isLater || !holdsRun(execution)) return false;
    const run = summarize(execution);
    const rank = { runId, startedAt: Date.parse(run.started_at) };
    const matches = this.wants(run, rank);
    this.byId.set(runId, { ...rank, execution, openedAt, matches });
    return matches;
  }

  found(): Candidate[] {
    return [...this.byId.values()].filter(({ matches }) => matches).sort(newestFirst);
  }

  newestOpening(): number {
    return [...this.byId.values()].reduce((most, { openedAt }) => Math.max(most, openedAt), 0);
  }

  private wants(run: RunSummary, rank: Rank): boolean {
    const { status, plan, labels, since = 0, after } = this.search;
    return (
      (status === undefined || run.status === status) &&
      (plan === undefined || run.plan_id === plan.slice(0, limits.summaryCharacters)) &&
      labels.every(([key, value]) => own(run.labels, key)?.normalize() === value.normalize()) &&
      rank.startedAt >= since &&
      (after === undefined || newestFirst(after, rank) < 0)
    );
  }
}

/** The conditions that an older execution of a run may meet while its newest does not. */
async function narrowings(temporal: Temporal, { status, plan, labels, after }: Search): Promise<string[]> {
  const conditions: string[] = [];
  if (status !== undefined && status !== 'completed' && hasEnded(status))
    conditions.push("ExecutionStatus != 'Completed'");
  // A run that is resumed between two pages gets an execution that is newer than all that were seen.
  if (after)
    conditions.push(`(StartTime < ${timeText(after.ceiling + 1)} OR StartTime >= ${timeText(after.newest + 1)})`);
  if (plan === undefined && labels.length === 0) return conditions;

  const { searchable, labelsSearchable } = await temporal.call(({ connection }) =>
    searchabilityOf(connection, temporal.namespace),
  );
  const { planId } = searchAttributeNames;
  const indexed = labelsSearchable
    ? labels.map(([key, value]) => `${labelsAttribute} = '${labelToken(key, value)}'`)
    : [];
  // Temporal's databases do not agree on control characters in a query.
  if (searchable && plan !== undefined && !/\p{C}/u.test(plan))
    indexed.push(`${planId} = ${filterText(plan.slice(0, limits.summaryCharacters))}`);
  // A run from before the namespace had the attributes has none.
  if (indexed.length > 0) conditions.push(`((${indexed.join(' AND ')}) OR ${planId} IS NULL)`);
  return conditions;
}

async function executionsOf(temporal: Temporal, queue: string, ids: string[]): Promise<Execution[]> {
  const executions: Execution[] = [];
  for (let start = 0; start < ids.length; start += limits.client.idsInQuery) {
    const some = ids.slice(start, start + limits.client.idsInQuery).map(filterText);
    executions.push(...(await listExecutions(temporal, `${queue} AND WorkflowId IN (${some.join(', ')})`)));
  }
  return executions;
}

export async function findRuns(temporal: Temporal, filter: RunFilter): Promise<RunPage> {
  const search = readFilter(filter);
  const { status, since, limit, after } = search;
  const queue = `TaskQueue = ${filterText(temporal.taskQueue)}`;
  const narrowed = await narrowings(temporal, search);
  const conditions = [queue, ...narrowed, ...(since === undefined ? [] : [`StartTime >= ${timeText(since)}`])];
  const states = status === undefined || hasEnded(status) ? ['=', '!='] : ['='];

  const candidates = new Candidates(search);
  // Open executions come by their start and closed ones by their close, latest first. No run began after either.
  for (const state of states) {
    const query = [...conditions, `ExecutionStatus ${state} 'Running'`].join(' AND ');
    for await (const page of executionPages(temporal, query, { expected: limit + 1 })) {
      const closed = page.filter((each) => candidates.add(each) && !isOpen(each)).map(({ runId }) => runId);
      if (narrowed.length > 0) for (const each of await executionsOf(temporal, queue, closed)) candidates.add(each);
      const last = page.at(-1);
      // One more than the limit shows that there is another page.
      const spare = limit === Infinity ? undefined : candidates.found()[limit];
      if (last && spare && Date.parse(last.closedAt ?? last.startedAt) < spare.startedAt) break;
    }
  }

  const found = candidates.found();
  const given = found.slice(0, limit).map(({ execution }) => execution);
  const errors = await terminationsOf(temporal, given);
  const runs = given.map((execution) => ({ ...summarize(execution), ...errors.get(execution) }));
  const [last, ...rest] = found.slice(limit - 1);
  if (!last || rest.length === 0) return { runs, next_cursor: null };
  const { startedAt, runId } = last;
  const ceiling = rest.reduce((most, { openedAt }) => Math.max(most, openedAt), startedAt);
  const newest = Math.max(after?.newest ?? 0, candidates.newestOpening());
  return { runs, next_cursor: cursorOf({ startedAt, runId, ceiling, newest }) };
}
