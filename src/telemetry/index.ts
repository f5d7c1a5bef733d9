/** Traces runs from inside their activities, so that no history changes. Only a worker with `telemetry` loads this. */
import type { Context } from '@temporalio/activity';
import type { CallWatcher } from '../calls/call.js';
import { Mask } from '../calls/mask.js';
import type { Config } from '../config/index.js';
import { limits } from '../limits.js';
import type { Archive, ArchivedState, Call } from '../protocol.js';
import { Exporter, type FinishedSpan } from './exporter.js';
import { type EndedRun, endedRun, runSpan } from './run-span.js';
import { attemptSpan, type Ending, type Purpose, purposeOf, settlementSpan, type SpanFacts } from './spans.js';
import { type Trace, TraceFinder, traceOf } from './trace-ids.js';

interface Log {
  warn(message: string, fields?: Record<string, unknown>): void;
}

/** No method but `close` waits for anything. */
export class Tracing {
  private readonly exporter: Exporter;
  private readonly finder: TraceFinder;
  /** By execution. Null once its span is sent, since a run may archive itself more than once. */
  private readonly endings = new Map<string | undefined, EndedRun | null>();
  private warnedAt = -Infinity;

  constructor(
    private readonly config: Config,
    endpoint: string,
    private readonly log: Log,
  ) {
    this.exporter = new Exporter(endpoint, (reason) => this.warn(reason));
    this.finder = new TraceFinder(this.exporter.closed);
  }

  watcher(context: Context, purpose: Purpose): CallWatcher {
    return (call) => {
      const end = this.begin(context);
      return (ending) => end(attemptSpan(purpose, call, ending, this.config.models));
    };
  }

  /** For the call of a step, or of its undo. */
  stepWatcher(context: Context, call: Call): CallWatcher {
    return this.watcher(context, purposeOf(call));
  }

  /** For the search after a write whose activity gave no result. */
  beginSettling(context: Context, stepId: string): (ending: Ending) => void {
    const end = this.begin(context);
    return (ending) => end(settlementSpan(stepId, ending));
  }

  /** An ending run archives its state and then its log, and its span needs both. */
  noteState({ info }: Context, state: ArchivedState): void {
    const execution = info.workflowExecution?.runId;
    if (this.endings.has(execution)) return;
    this.endings.set(execution, endedRun(state));
    const [oldest] = this.endings.keys();
    if (this.endings.size > limits.telemetry.rememberedExecutions) this.endings.delete(oldest);
  }

  endRun({ info }: Context, { events }: Archive): void {
    const execution = info.workflowExecution?.runId;
    const run = this.endings.get(execution);
    if (!run) return;
    this.endings.set(execution, null);
    this.send(Promise.resolve(traceOf(info.namespace, run.runId, run.startedAt)), runSpan(run, events));
  }

  close(): Promise<void> {
    return this.exporter.close();
  }

  private begin(context: Context): (facts: SpanFacts) => void {
    const found = this.finder.find(context);
    const [start, began] = [Date.now(), performance.now()];
    return (facts) => this.send(found, { ...facts, start, end: start + performance.now() - began });
  }

  private send(found: Promise<Trace>, span: FinishedSpan): void {
    this.exporter.send(found, ({ runId }) => {
      const { text } = Mask.of(this.config);
      const entries = Object.entries({ 'dplan.run.id': runId, ...span.attributes });
      const masked = entries.map(([key, value]) => [key, typeof value === 'string' ? text(value) : value] as const);
      return { ...span, name: text(span.name), attributes: Object.fromEntries(masked) };
    });
  }

  private warn(reason: string): void {
    if (Date.now() - this.warnedAt < limits.telemetry.warnEveryMs) return;
    this.warnedAt = Date.now();
    this.log.warn('Spans were dropped', { error: Mask.of(this.config).text(reason) });
  }
}
