import type { Catalog } from '../catalog/index.js';
import type { Config } from '../config/index.js';
import type { Run } from '../engine/index.js';
import type { Trial } from '../protocol/trial.js';
import type { Decision, LockStatus, Receipt, Report, Request, RunInput } from '../protocol.js';
import type { Signing } from '../signing/signatures.js';
import { type StackOptions, Temporal } from './connection.js';
import { Endings } from './endings.js';
import { unknownRun } from './errors.js';
import { describeExecution, findRun, isUnchecked } from './executions.js';
import { findRuns, type RunPage } from './finding.js';
import { type FiredEvent, fireEvent, fireRun } from './firing.js';
import { type Inbox, listRequests } from './listing.js';
import { listLocks } from './locks.js';
import { abortOrTerminate } from './lost-run.js';
import { openingWarnings } from './opening-warnings.js';
import type { PlanSource } from './plan-source.js';
import { RunReader } from './reader.js';
import { type Resumed, type ResumeOptions, resumeRun } from './resume.js';
import type { RunFilter } from './run-filter.js';
import { checkRunId } from './run-id.js';
import { type RunSummary, summarize } from './run-summary.js';
import { type Message, type RequestReceipt, RunSender } from './sender.js';
import { SharedReads } from './shared-reads.js';
import { executeRun, type NewRun, type Started, startRun } from './start.js';
import type { ResumeTrial, RevisionTrial } from './trials.js';
import { Triggers } from './triggers.js';
import { type Deleted, deleteRun, type PruneOptions, pruneRuns } from './upkeep/index.js';

/** The runs of one task queue, as Temporal has them. Who may do what to them is for `operations/` to say. */
export class Runs {
  private constructor(
    readonly temporal: Temporal,
    private readonly signing?: Signing,
    private readonly memory?: { endings: Endings; reads: SharedReads },
  ) {}

  static async connect(config: Config, options: StackOptions): Promise<Runs> {
    return new Runs(await Temporal.connect(config, options));
  }

  /** The same runs, for a server: all that is then sent to them is signed as this person's. */
  signedBy(signing: Signing): Runs {
    return new Runs(this.temporal, signing, this.memory);
  }

  /** The same runs, for a server, whose callers ask much the same and change nothing that they are given. */
  remembering(): Runs {
    return new Runs(this.temporal, this.signing, { endings: new Endings(this.temporal), reads: new SharedReads() });
  }

  /** On a server, reads with an equal key share their work. */
  shared<T>(key: unknown[], read: () => Promise<T>): Promise<T> {
    return this.memory ? this.memory.reads.read(JSON.stringify(key), read) : read();
  }

  start(plan: PlanSource, options: NewRun): Promise<Started> {
    return startRun(this.temporal, plan, { ...options, signing: this.signing });
  }

  execute(plan: PlanSource, options: NewRun): Promise<Report> {
    return executeRun(this.temporal, plan, { ...options, signing: this.signing });
  }

  async resume(id: string, options: ResumeOptions): Promise<Resumed & { warnings: string[] }> {
    const resumed = await resumeRun(this.temporal, checkRunId(id), options, this.signing);
    return { ...resumed, warnings: await openingWarnings(this.reader(id), resumed.after) };
  }

  async tryResume(id: string, trial: ResumeTrial, catalog: Catalog): Promise<Trial> {
    // It loads the engine, which most callers do not need.
    const { tryResume } = await import('./trials.js');
    return tryResume(this.temporal, checkRunId(id), trial, catalog);
  }

  async tryRevision(id: string, trial: RevisionTrial, catalog: Catalog): Promise<Trial> {
    const { tryRevision } = await import('./trials.js');
    return tryRevision(this.temporal, checkRunId(id), trial, catalog);
  }

  /** Loads the config's tools for the length of `use`. */
  async withCatalog<T>(use: (catalog: Catalog) => Promise<T>): Promise<T> {
    const { buildCatalog } = await import('../catalog/index.js');
    const catalog = await buildCatalog(this.temporal.config);
    return use(catalog).finally(() => catalog.close());
  }

  /** A copy of the run's state, open or ended. */
  async restored(id: string): Promise<Run> {
    const { restoredRun } = await import('./restored.js');
    return restoredRun(this.temporal, checkRunId(id));
  }

  /** A run as a list shows it. It needs no worker, and knows no run of another task queue. */
  async find(id: string): Promise<RunSummary> {
    const latest = await findRun(this.temporal, checkRunId(id));
    if (latest.taskQueue !== this.temporal.taskQueue) throw unknownRun(id);
    if (!isUnchecked(latest)) return summarize(latest);
    const resumed = await describeExecution(this.temporal, id, latest.memo.resume?.execution);
    return { ...summarize(resumed), status: 'running', finished_at: null };
  }

  fire(id: string, input: RunInput, signing: Signing): Promise<void> {
    return fireRun(this.temporal, id, input, signing);
  }

  fireEvent(id: string, event: FiredEvent, signing: Signing): Promise<boolean> {
    return fireEvent(this.temporal, checkRunId(id), event, signing);
  }

  reader(id: string): RunReader {
    return new RunReader(this.temporal, checkRunId(id), this.memory?.endings);
  }

  send(id: string, signalName: string, message: Message): Promise<Receipt> {
    const sending = new RunSender(this.temporal, checkRunId(id), this.signing).send(signalName, message);
    return signalName === 'abort' ? abortOrTerminate(this.temporal, id, message, sending) : sending;
  }

  decideEach(id: string, requests: Request[], decision: Decision): Promise<RequestReceipt[]> {
    return new RunSender(this.temporal, checkRunId(id), this.signing).decideEach(requests, decision);
  }

  list(filter: RunFilter): Promise<RunPage> {
    return findRuns(this.temporal, filter);
  }

  locks(): Promise<LockStatus[]> {
    return listLocks(this.temporal);
  }

  get triggers(): Triggers {
    return new Triggers(this.temporal);
  }

  delete(id: string): Promise<Deleted> {
    return deleteRun(this.temporal, checkRunId(id));
  }

  prune(options: PruneOptions): Promise<Deleted> {
    return pruneRuns(this.temporal, options);
  }

  inbox(): Promise<Inbox> {
    return listRequests(this.temporal);
  }
}
