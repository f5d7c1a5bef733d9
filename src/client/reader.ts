import { limits } from '../limits.js';
import type { Overview, PageOptions, StepPage, StepRow, Summary } from '../protocol/overview.js';
import type { RunProgress } from '../protocol/run-progress.js';
import type { TreeOptions, TreePage } from '../protocol/tree.js';
import {
  hasEnded,
  type JsonObject,
  type LockWait,
  type Receipt,
  receiptFrom,
  type Report,
  type Request,
  type RunEvent,
  type StepReport,
  type Watch,
} from '../protocol.js';
import { startTimer } from '../timer.js';
import type { CallOptions, Temporal } from './connection.js';
import { EndedRun } from './ended-run.js';
import type { Endings } from './endings.js';
import { UsageError } from './errors.js';
import { findRun, isOpen, isUnchecked, type Execution } from './executions.js';
import { refreshHolders } from './locks.js';
import { type LogOptions, LogReading, type Logs } from './logs.js';
import { Pacer } from './pacer.js';
import { closed, ifRefused, queryOpen, type Answers, type Query } from './queries.js';
import { QueriedReport, type ReportSource } from './report-source.js';
import { awaitRuling } from './resume.js';
import { finalWatch, hasChanged } from './watching.js';

/** How long to wait. An aborted `signal` throws its reason. */
export interface WaitOptions {
  /** `blocked`, the default, returns when the run is blocked or has ended; `done` only when it has ended. */
  until?: 'blocked' | 'done';
  /** When this time has passed, the report so far is returned. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Where to watch from. An aborted `signal` throws its reason. */
export interface WatchOptions {
  /**
   * Give the events whose `seq` is above this: all by default, none if null. With null, the last `last_seq` is only the
   * highest that was seen while the run was open.
   */
  after?: number | null;
  signal?: AbortSignal;
}

export interface EventOptions {
  follow?: boolean;
  /** Only the events whose `seq` is above this. */
  after?: number;
  signal?: AbortSignal;
}

/** The execution closed between two queries of one reading. */
class ClosedMeanwhile extends Error {}

/** Reads a run by its id, through every Temporal execution that carries it. */
export class RunReader {
  private lastEnding: EndedRun | null = null;

  constructor(
    protected readonly temporal: Temporal,
    readonly id: string,
    private readonly endings?: Endings,
  ) {}

  /**
   * The whole report so far, with every value, up to 256 MiB. Past 32 MiB it is read in parts of 4 MiB, and each step
   * is as of its own part. A view needs only `overview`.
   */
  async status(): Promise<Report> {
    const report = await this.readReport((source) => source.report());
    await this.nameHolders([report, ...report.steps]);
    return report;
  }

  /** A summary and a page of steps, as of one moment. Long values are cut. */
  async overview(options: PageOptions = {}): Promise<Overview> {
    const overview = await this.readReport((source) => source.overview(options));
    await this.nameHolders([overview.summary, ...overview.page.steps]);
    return overview;
  }

  /** The report without its steps. */
  async summary(): Promise<Summary> {
    return (await this.overview({ limit: 0 })).summary;
  }

  /** A page of steps, with the start of each long value. */
  async steps(options: PageOptions = {}): Promise<StepPage> {
    return (await this.overview(options)).page;
  }

  /** @internal Every step, without arguments and outputs. */
  async allSteps(): Promise<StepRow[]> {
    // Where the run grows between two pages, they overlap.
    const byId = new Map<string, StepRow>();
    for (let offset: number | null = 0; offset !== null;) {
      const page: StepPage = await this.steps({ offset, limit: limits.reading.mostStepsInPage, values: false });
      for (const step of page.steps) byId.set(step.id, step);
      offset = page.next_offset;
    }
    return [...byId.values()];
  }

  /** A page of the steps as a tree, as the HTTP API's `tree` gives it. */
  async tree(options: TreeOptions = {}): Promise<TreePage> {
    const page = await this.readReport((source) => source.tree(options));
    await this.nameHolders(page.rows);
    return page;
  }

  /** Where the run stands, at a size that does not follow the run's. */
  async progress(): Promise<RunProgress> {
    const answer = await this.read({ name: 'watch', args: [null] });
    const { status, progress, open_requests, last_seq } =
      answer instanceof EndedRun ? await finalWatch(answer, Number.MAX_SAFE_INTEGER, null) : answer;
    return { status, progress, open_requests, last_seq };
  }

  /** One field of the report, whole. */
  field<Name extends keyof Report>(name: Name): Promise<Report[Name]> {
    return this.readReport((source) => source.field(name));
  }

  /** One step, with its arguments and output whole. A superseded step can be read too. */
  async step(id: string): Promise<StepReport> {
    const step = await this.readReport((source) => source.step(id));
    await this.nameHolders(step ? [step] : []);
    if (step) return step;
    throw new UsageError(
      'unknown_step',
      `The run ${JSON.stringify(this.id)} has no step ${JSON.stringify(id)}. \`dplan status\` shows its steps.`,
    );
  }

  /** The open requests. */
  async requests(): Promise<Request[]> {
    const answer = await this.read({ name: 'requests' });
    return answer instanceof EndedRun ? [] : answer;
  }

  /** The open request with this id, or of the step with this id. */
  async request(name: string): Promise<Request | null> {
    const answer = await this.read({ name: 'request', args: [name] });
    return answer instanceof EndedRun ? null : answer;
  }

  /** @internal All open requests, asked for only if the summary lacks some. */
  async requestsOf({ requests, totals }: Summary): Promise<Request[]> {
    return requests.length < totals.requests ? this.requests() : requests;
  }

  /** The plan, in the native format. */
  async plan(): Promise<JsonObject> {
    const answer = await this.read({ name: 'plan' });
    return answer instanceof EndedRun ? answer.plan() : answer;
  }

  /** Waits for the end, and gives the report whatever the ending. */
  result(): Promise<Report> {
    return this.wait({ until: 'done' });
  }

  /** Gives the report once the run is blocked or has ended. */
  async wait({ until = 'blocked', timeoutMs, signal }: WaitOptions = {}): Promise<Report> {
    const timeout = new AbortController();
    const clearTimer = timeoutMs === undefined ? undefined : startTimer(timeoutMs, () => timeout.abort());
    const either = signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal;
    try {
      for await (const { status } of this.poll({ after: null, signal: either }, until === 'done')) {
        if (hasEnded(status) && this.lastEnding) return await this.lastEnding.report();
        if (until === 'done' || status === 'running') continue;
        // Someone may have answered since that poll.
        const report = await this.status();
        if (report.status !== 'running') return report;
      }
    } catch (error) {
      if (!timeout.signal.aborted || error !== timeout.signal.reason) throw error;
    } finally {
      clearTimer?.();
    }
    return this.status();
  }

  /**
   * Gives the run's state now and after each change. The last item, and only that, has an ended status. Polls are 30 ms
   * apart after a change, and slow to 500 ms. The end is seen at once.
   */
  watch(options: WatchOptions = {}): AsyncIterable<Watch> {
    return this.poll(options, false);
  }

  private async *poll(
    { after = 0, signal }: WatchOptions,
    onlyForEnd: boolean,
    slowestMs?: number,
  ): AsyncIterable<Watch> {
    const pacer = new Pacer(this.temporal, this.id, slowestMs);
    let seq = after;
    let last: Watch | null = null;
    try {
      for (;;) {
        const query: Query<'watch'> = {
          name: 'watch',
          args: [seq],
          signal,
          patienceMs: limits.client.followPatienceMs,
        };
        const now: Watch | EndedRun = await (last ? this.ask(query) : this.read(query));
        if (now instanceof EndedRun) {
          pacer.stop();
          yield await finalWatch(now, seq, last);
          return;
        }
        // An ending counts once Temporal has closed the execution, so that what the caller does next finds it closed.
        if (!hasEnded(now.status) && hasChanged(last, now)) {
          last = now;
          seq = now.events.at(-1)?.seq ?? seq;
          pacer.quicken();
          yield now;
          if (seq !== null && seq < now.last_seq) continue;
        }
        await (onlyForEnd ? pacer.pauseForEnd(signal) : pacer.pause(signal));
      }
    } finally {
      pacer.stop();
    }
  }

  /**
   * The audit log from its start to the end of the run, or with `follow: false` to the present. Polls slow to 300 ms.
   */
  async *events({ follow = true, after, signal }: EventOptions = {}): AsyncIterable<RunEvent> {
    let present: number | undefined;
    for await (const { events, last_seq } of this.poll({ after, signal }, false, limits.client.slowestEventPollMs)) {
      yield* events;
      present ??= last_seq;
      if (!follow && (events.at(-1)?.seq ?? present) >= present) break;
    }
    if (this.lastEnding?.loss) throw this.lastEnding.loss;
  }

  /**
   * @internal The events of exactly one step. Where it can, the worker picks them, so that the rest of the log does not
   * travel.
   */
  async *eventsOf(stepId: string, options: EventOptions): AsyncIterable<RunEvent> {
    const picked =
      options.follow === false ? await this.read({ name: 'events', args: [stepId] }).catch(ifRefused) : null;
    for await (const event of Array.isArray(picked) ? picked : this.events(options))
      if ('step_id' in event && event.step_id === stepId && event.seq > (options.after ?? 0)) yield event;
  }

  /** What the run's tools logged, its commands printed and its models said, in the order of time. */
  logs(options: LogOptions = {}): Logs {
    return new LogReading(this.temporal, this.id, options, (step) => this.step(step));
  }

  /** The run's ending, or null while it is open. It waits out a resume on which no worker has ruled, which holds no run. */
  private async findEnding(options: CallOptions = {}): Promise<EndedRun | null> {
    for (;;) {
      const execution = await findRun(this.temporal, this.id, options);
      if (!isOpen(execution)) return this.endingOf(execution);
      this.lastEnding = null;
      if (!isUnchecked(execution)) return null;
      await awaitRuling(this.temporal, execution, options);
    }
  }

  private async nameHolders(waiters: { waiting_for?: LockWait }[]): Promise<void> {
    if (!this.lastEnding) await refreshHolders(this.temporal, this.id, waiters);
  }

  private async readReport<T>(read: (source: ReportSource) => Promise<T>): Promise<T> {
    const open = new QueriedReport(async (query) => {
      const answer = await queryOpen(this.temporal, this.id, query);
      if (answer === closed) throw new ClosedMeanwhile();
      return answer;
    });
    for (;;) {
      try {
        return await read((await this.findEnding()) ?? open);
      } catch (error) {
        if (!(error instanceof ClosedMeanwhile)) throw error;
      }
    }
  }

  /** Like `ask`, for a run that has not been looked for yet. */
  private async read<Name extends keyof Answers>(query: Query<Name>): Promise<Answers[Name] | EndedRun> {
    return (await this.findEnding({ signal: query.signal, patienceMs: query.patienceMs })) ?? this.ask(query);
  }

  /** A query's answer while the run is open, and its ending afterwards. */
  private async ask<Name extends keyof Answers>(query: Query<Name>): Promise<Answers[Name] | EndedRun> {
    const answer = await queryOpen(this.temporal, this.id, query);
    // It may also have continued as new, or been resumed, since the query.
    return answer === closed ? this.read(query) : answer;
  }

  private async endingOf(execution: Execution): Promise<EndedRun> {
    // A lost blob may have been restored since.
    if (this.lastEnding?.execution.executionId !== execution.executionId || this.lastEnding.loss) {
      this.lastEnding = await (this.endings?.read(execution) ?? EndedRun.read(this.temporal, execution));
    }
    return this.lastEnding;
  }

  /** Null if the run ended without hearing of the token. */
  protected async receipt(token: string): Promise<Receipt | null> {
    const pacer = new Pacer(this.temporal, this.id);
    try {
      for (;;) {
        const answer = await this.ask({ name: 'receipt', args: [token] });
        if (answer instanceof EndedRun) {
          const record = (await answer.field('decisions')).find((each) => each.token === token);
          return record ? receiptFrom(record) : null;
        }
        if (answer) return answer;
        await pacer.pause();
      }
    } finally {
      pacer.stop();
    }
  }
}
