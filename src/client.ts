import type { StackOptions } from './client/connection.js';
import type { RunPage } from './client/finding.js';
import type { PlanSource } from './client/plan-source.js';
import type { RunSummary } from './client/run-summary.js';
import type { StartOptions } from './client/start.js';
import type { Deleted, PruneOptions } from './client/upkeep/index.js';
import { toConfig, type Config, type ConfigInput } from './config/index.js';
import type * as connected from './library/connected.js';
import type { Run } from './library/run.js';
import type { Actor } from './operations/actor.js';
import type { Remote, RunCaller } from './operations/operation.js';
import type { InboxEntry } from './protocol/inbox.js';
import type { Labels, LockStatus, Report, RunStatus } from './protocol.js';

export { UnreachableError, UsageError } from './client/errors.js';
export type { LogOptions, Logs } from './client/logs.js';
export type { ResumeOptions } from './client/resume.js';
export type { WaitOptions, WatchOptions } from './client/reader.js';
export type { Deleted, PruneOptions };
export type { Resolution } from './library/resolution.js';
export type { Modification, ReviseOptions } from './library/run.js';
export type { Answered } from './operations/answering.js';
export type { InboxEntry, PlanSource, Run, RunPage, RunSummary, StartOptions };

/** Where a client finds its project. */
export interface ConnectOptions extends StackOptions {
  /** A resolved config, or what a config file holds. Without it, the config file is looked for from `cwd` upward. */
  config?: Config | ConfigInput;
  /** Where that search begins, and what the paths in `config` are relative to. The default is the working directory. */
  cwd?: string;
}

/** Filters, as those of `dplan list`. */
export interface ListOptions {
  status?: RunStatus;
  /** A plan's id. */
  plan?: string;
  /** A run must have all of them. */
  labels?: Labels;
  /** When a run started, at the earliest: a date, or text like `7d` or `2030-01-31`. */
  since?: Date | string;
  limit?: number;
  /**
   * The `next_cursor` of the page before, with the same filters. Runs that start, end or resume meanwhile do not shift
   * the pages.
   */
  cursor?: string;
}

/** What `inbox` gives. */
export interface InboxOptions {
  /** Also gives the waits for events, which need no person. */
  events?: boolean;
  /** Told of each run whose requests could not be read, and are left out. The default is a process warning. */
  onUnread?: (runId: string, error: Error) => void;
}

function warnUnread(runId: string, error: Error): void {
  process.emitWarning(`The requests of ${JSON.stringify(runId)} are missing from the inbox. ${error.message}`);
}

const caller = Symbol('caller');

/** Lets the package's own front ends perform an operation that has no method here. */
export function callerOf(client: PlanClient): RunCaller {
  return client[caller];
}

/** Gives a client that can do only what the actor may. Without one, it is the OS user as an operator. */
export async function connectAs(
  actor: Actor | undefined,
  options: ConnectOptions,
  remoteFor?: (config: Config) => Remote,
): Promise<PlanClient> {
  const { refresh, onProgress } = options;
  const [loaded, config] = await Promise.all([import('./library/connected.js'), toConfig(options.config, options.cwd)]);
  const runs = await loaded.Runs.connect(config, { refresh, onProgress });
  return new PlanClient(loaded, { actor: actor ?? loaded.osUser('operator'), runs, remote: remoteFor?.(config) });
}

/**
 * Starts, reads and steers runs. An idle client does not keep the process alive.
 *
 * It talks to Temporal directly and does not read `DPLAN_TOKEN`, so it cannot answer a gate that has `approvers`,
 * `count` or `not_starter`. Use [the HTTP API](api.md) for that.
 *
 * A run that fails is no error: read `status` and `error` in its report.
 */
export class PlanClient {
  readonly [caller]: RunCaller;

  /** Use `PlanClient.connect`. */
  constructor(
    private readonly loaded: typeof connected,
    given: RunCaller,
  ) {
    this[caller] = given;
  }

  /**
   * With no Temporal address, starts the local stack if need be. With one it sends nothing, so a wrong address shows in
   * the first call. Temporal's SDK is first loaded here.
   */
  static connect(options: ConnectOptions = {}): Promise<PlanClient> {
    return connectAs(undefined, options);
  }

  /** Resolves once a worker has accepted the plan. Rejects with a `PlanError`, before any step runs, if it is bad. */
  async start(plan: PlanSource, { inputs, id, labels, spelling }: StartOptions = {}): Promise<Run> {
    const { perform, operations, Run } = this.loaded;
    const started = await perform(operations.start, { plan, inputs, id, labels, spelling }, this[caller]);
    return new Run(this[caller], started.id, started.attached, 0, started.warnings);
  }

  /** Starts a run and waits for its end, whatever the ending. A gate holds it until someone decides. */
  execute(plan: PlanSource, { inputs, id, labels, spelling }: StartOptions = {}): Promise<Report> {
    const { perform, operations } = this.loaded;
    return perform(operations.execute, { plan, inputs, id, labels, spelling }, this[caller]);
  }

  /** Asks Temporal nothing: an unknown id shows in the first call on the run. */
  get(id: string): Run {
    return new this.loaded.Run(this[caller], this.loaded.checkRunId(id));
  }

  /**
   * The runs of the configured task queue, newest first. It needs no worker, and reads an index that can be a moment
   * behind.
   */
  async list(options: ListOptions = {}): Promise<RunSummary[]> {
    return (await this.listPage(options)).runs;
  }

  /** The same, with the cursor of the next `limit` runs. */
  listPage({ status, plan, labels = {}, since, limit, cursor }: ListOptions = {}): Promise<RunPage> {
    const { perform, operations } = this.loaded;
    const from = since instanceof Date ? (Number.isNaN(since.getTime()) ? String(since) : since.toISOString()) : since;
    const filter = { status, plan, labels: Object.entries(labels), since: from, limit, cursor };
    return perform(operations.list, filter, this[caller]);
  }

  /**
   * The open requests of those runs, oldest first, from the same index. It needs a worker only for a run with over 10
   * open requests, or 8 KiB of them.
   */
  async inbox({ events, onUnread = warnUnread }: InboxOptions = {}): Promise<InboxEntry[]> {
    const { perform, operations } = this.loaded;
    const { entries, unread } = await perform(operations.inbox, { events }, this[caller]);
    for (const [runId, error] of unread) onUnread(runId, error);
    return entries;
  }

  /** The locks of the task queue that are held, by name. */
  locks(): Promise<LockStatus[]> {
    const { perform, operations } = this.loaded;
    return perform(operations.locks, {}, this[caller]);
  }

  /** Removes, for good, the runs of the configured task queue that ended longer ago than `olderThan`. */
  prune({ olderThan, dryRun = false }: PruneOptions): Promise<Deleted> {
    const { perform, operations } = this.loaded;
    return perform(operations.prune, { older_than: olderThan, dry_run: dryRun }, this[caller]);
  }

  /** Ends the calls in flight. Runs go on. */
  close(): Promise<void> {
    return this[caller].runs.temporal.close();
  }
}
