import { Temporal, type StackOptions } from './client/connection.js';
import { listRequests, listSummaries, type InboxEntry, type RunSummary } from './client/listing.js';
import { Run } from './client/run.js';
import { checkRunId, startRun, type PlanSource, type StartOptions } from './client/start.js';
import { toConfig, type Config, type ConfigInput } from './config/index.js';
import type { Report, RunStatus } from './protocol.js';

export { UnreachableError, UsageError } from './client/errors.js';
export type { WaitOptions, WatchOptions } from './client/run.js';
export type { InboxEntry, PlanSource, Run, RunSummary, StartOptions };

export interface ConnectOptions extends StackOptions {
  /** A resolved config, or what a config file holds. Without it, the config file is looked for from `cwd` upward. */
  config?: Config | ConfigInput;
  cwd?: string;
}

/** Starts, reads and steers runs. An idle client does not keep the process alive. */
export class PlanClient {
  private constructor(private readonly temporal: Temporal) {}

  /** With no address configured, starts the local stack if need be. A cluster is first reached by the first call. */
  static async connect(options: ConnectOptions = {}): Promise<PlanClient> {
    const { refresh, onProgress } = options;
    return new PlanClient(await Temporal.connect(await toConfig(options.config, options.cwd), { refresh, onProgress }));
  }

  /** Resolves once a worker has accepted the plan. Rejects with a `PlanError`, before any step runs, if it is bad. */
  start(plan: PlanSource, options: StartOptions = {}): Promise<Run> {
    return startRun(this.temporal, plan, options);
  }

  /** Starts a run and waits for its end. Resolves for a run that failed, too. */
  async execute(plan: PlanSource, options: StartOptions = {}): Promise<Report> {
    return (await this.start(plan, options)).result();
  }

  /** Asks Temporal nothing: an unknown id shows in the first call on the run. */
  get(id: string): Run {
    return new Run(this.temporal, checkRunId(id));
  }

  /** The runs of the configured task queue, newest first. Needs no worker. */
  list({ status }: { status?: RunStatus } = {}): Promise<RunSummary[]> {
    return listSummaries(this.temporal, status);
  }

  /** The open requests of those runs, oldest first. */
  inbox(): Promise<InboxEntry[]> {
    return listRequests(this.temporal);
  }

  /** Ends the calls in flight. Runs go on. */
  close(): Promise<void> {
    return this.temporal.close();
  }
}
