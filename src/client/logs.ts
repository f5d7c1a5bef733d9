import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../limits.js';
import { Cursor } from '../logs/cursor.js';
import { RunLogReader } from '../logs/run-reader.js';
import { isModelStream, isRoleId, type LogLine } from '../protocol/logs.js';
import { StorageError } from '../storage/error.js';
import type { Temporal } from './connection.js';
import { UnreachableError, UsageError } from './errors.js';
import { describeExecution, type Execution, findRun, isOpen } from './executions.js';

/** Which lines to read. */
export interface LogOptions {
  /** Only this step, with its instances and sub-steps. */
  step?: string;
  /** Go on until the run ends. */
  follow?: boolean;
  /** The `cursor` of an earlier reading with the same `step`, to go on from there. */
  after?: string;
  signal?: AbortSignal;
}

/** The lines of a run, for `for await`. */
export interface Logs extends AsyncIterable<LogLine> {
  /**
   * Stands just after the last line that was given. It knows the exact place in the 32 attempts that were read last,
   * and only a time for the others. So if more log at once, going on from it may miss a line.
   */
  readonly cursor: string;
}

/** Reads a run's logs from the store, which needs no worker. */
export class LogReading implements Logs {
  private readonly place: Cursor;

  /** `findStep` throws if the run has no such step. */
  constructor(
    private readonly temporal: Temporal,
    private readonly runId: string,
    private readonly options: LogOptions,
    private readonly findStep: (id: string) => Promise<unknown>,
  ) {
    const place = options.after === undefined ? Cursor.start() : Cursor.parse(options.after);
    if (!place) throw new UsageError('invalid_cursor', '`after` is not a cursor. Pass one as it was given, or none.');
    this.place = place;
  }

  get cursor(): string {
    return this.place.toString();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<LogLine> {
    const { temporal, runId, options } = this;
    const { step, follow = false, signal } = options;
    let execution = await findRun(temporal, runId, { signal });
    const selection = { namespace: temporal.namespace, runId, step, startedAt: await startOf(temporal, execution) };
    const reader = new RunLogReader(temporal.store, selection, this.place);
    let isStepKnown = options.after !== undefined || isRoleId(step ?? '');
    let busyUntil = 0;
    let foundAt = Date.now();
    try {
      // A call's lines are stored before it ends, so a look that follows the run's end finds them all.
      for (;;) {
        for await (const line of reader.newLines()) {
          signal?.throwIfAborted();
          isStepKnown = true;
          if (isModelStream(line.stream)) busyUntil = Date.now() + limits.logs.busyMs;
          yield line;
        }
        const goesOn = follow && isOpen(execution);
        // An instance or a sub-step may be yet to come.
        if (step !== undefined && !isStepKnown) await this.checkStep(goesOn ? step.replace(/[[/].*/s, '') : step);
        isStepKnown = true;
        if (!goesOn) return;
        const isBusy = Date.now() < busyUntil;
        await sleep(isBusy ? limits.logs.busyPollMs : limits.logs.pollMs);
        if (isBusy && Date.now() - foundAt < limits.logs.pollMs) continue;
        execution = await findRun(temporal, runId, { signal, patienceMs: limits.client.followPatienceMs });
        foundAt = Date.now();
      }
    } catch (error) {
      throw error instanceof StorageError ? new UnreachableError('storage', error.message, { cause: error }) : error;
    }
  }

  /** Tells a mistyped step from a silent one, if a worker or the history can. */
  private async checkStep(id: string): Promise<void> {
    try {
      await this.findStep(id);
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
    }
  }
}

async function startOf(temporal: Temporal, { runId, startedAt, memo }: Execution): Promise<number> {
  if (memo.run || !memo.resume) return Date.parse(memo.run?.started_at ?? startedAt);
  return startOf(temporal, await describeExecution(temporal, runId, memo.resume.execution));
}
