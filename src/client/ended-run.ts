import { ApplicationFailure, WorkflowFailedError } from '@temporalio/client';
import { limits } from '../limits.js';
import {
  hasEnded,
  isJsonObject,
  type Archive,
  type Diagnostic,
  type Refusal,
  type Report,
  type RunEvent,
} from '../protocol.js';
import type { Temporal } from './connection.js';
import type { Execution } from './executions.js';
import { queryClosed } from './queries.js';

/** What a closed execution returned, or the details of its failure. */
async function closingValue(temporal: Temporal, execution: Execution): Promise<unknown> {
  try {
    return await temporal.call(({ workflows }) =>
      workflows.result<() => Promise<unknown>>(execution.runId, execution.executionId, { followRuns: false }),
    );
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    return error.cause instanceof ApplicationFailure ? error.cause.details?.[0] : undefined;
  }
}

function isRefusal(value: unknown): value is Refusal {
  return isJsonObject(value) && Array.isArray(value.diagnostics);
}

/** Why an execution was refused. */
export async function refusalOf(temporal: Temporal, execution: Execution): Promise<Diagnostic[]> {
  const value = await closingValue(temporal, execution);
  return isRefusal(value) ? value.diagnostics : [];
}

function isReport(value: unknown): value is Report {
  return (
    isJsonObject(value) && typeof value.status === 'string' && hasEnded(value.status) && Array.isArray(value.steps)
  );
}

/** The report of an execution that closed before any worker had checked its plan. */
function emptyReport(execution: Execution): Report {
  return {
    run_id: execution.runId,
    plan_id: '',
    goal: null,
    revision: 0,
    status: 'aborted',
    success: false,
    output: null,
    error: null,
    stopped_at_step: null,
    started_at: execution.startedAt,
    finished_at: null,
    steps: [],
    requests: [],
    decisions: [],
    revisions: [],
    criteria: [],
    progress: { phase: 'ended', total: 0, done: 0, percent: 0, elapsed_ms: 0, remaining_ms: null },
    metrics: {
      steps_planned: 0,
      steps_completed: 0,
      steps_failed: 0,
      attempts: 0,
      replans: 0,
      tokens: 0,
      cost_usd: 0,
      total_latency_ms: 0,
      mean_step_ms: 0,
      success_rate: 0,
      replan_rate: 0,
    },
  };
}

/** Reads a run that has ended. Only one that Temporal cut short, and so left no report, needs a worker. */
export class EndedRun {
  private constructor(
    private readonly temporal: Temporal,
    readonly execution: Execution,
    private readonly left: Report | null,
  ) {}

  static async read(temporal: Temporal, execution: Execution): Promise<EndedRun> {
    const value = await closingValue(temporal, execution);
    return new EndedRun(temporal, execution, isReport(value) ? value : null);
  }

  async report(): Promise<Report> {
    if (this.left) return this.left;
    const { temporal, execution } = this;
    const last = execution.memo.run
      ? await queryClosed(temporal, execution, { name: 'status' })
      : emptyReport(execution);
    return {
      ...last,
      status: 'aborted',
      success: false,
      error: {
        type: 'aborted',
        message: `The run's workflow ended in Temporal as ${execution.state}, before the run could finish.`,
      },
      finished_at: execution.closedAt,
      requests: [],
      progress: { ...last.progress, phase: 'ended', remaining_ms: null },
    };
  }

  async plan(): Promise<Archive['plan']> {
    if (!this.execution.memo.run) return {};
    return (await this.archive())?.plan ?? queryClosed(this.temporal, this.execution, { name: 'plan' });
  }

  async eventsAfter(seq: number): Promise<{ events: RunEvent[]; lastSeq: number }> {
    if (!this.execution.memo.run) return { events: [], lastSeq: 0 };
    const archive = await this.archive();
    if (archive)
      return { events: archive.events.filter((event) => event.seq > seq), lastSeq: archive.events.at(-1)?.seq ?? 0 };
    const events: RunEvent[] = [];
    for (;;) {
      const page = await queryClosed(this.temporal, this.execution, {
        name: 'watch',
        args: [events.at(-1)?.seq ?? seq],
      });
      events.push(...page.events);
      if ((page.events.at(-1)?.seq ?? page.last_seq) >= page.last_seq) return { events, lastSeq: page.last_seq };
    }
  }

  private async archive(): Promise<Archive | null> {
    if (!this.left) return null;
    const { temporal } = this;
    const execution = { workflowId: this.execution.runId, runId: this.execution.executionId };
    let nextPageToken: Uint8Array | undefined;
    do {
      const request = {
        namespace: temporal.namespace,
        execution,
        maximumPageSize: limits.client.historyPage,
        nextPageToken,
      };
      const page = await temporal.call(({ connection }) =>
        connection.workflowService.getWorkflowExecutionHistoryReverse(request),
      );
      for (const event of page.history?.events ?? []) {
        // Of the markers, only a local activity's has a result, and a run's last local activity is its archive.
        const payload = event.markerRecordedEventAttributes?.details?.result?.payloads?.[0];
        if (payload) return temporal.decode<Archive>(payload);
      }
      nextPageToken = page.nextPageToken;
    } while (nextPageToken.length > 0);
    return null;
  }
}
