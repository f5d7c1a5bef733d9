/** Which trace a span belongs to. Every worker derives the same ids, so none is stored or passed on. */
import { createHash } from 'node:crypto';
import type { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { limits } from '../limits.js';
import { type RunMemo, workflowType } from '../protocol.js';

export interface Trace {
  runId: string;
  traceId: string;
  rootSpanId: string;
}

/** A run keeps its start time when it continues as new or is resumed, and another run of its id has a later one. */
export function traceOf(namespace: string, runId: string, startedAt: number): Trace {
  const digest = createHash('sha256')
    .update(JSON.stringify([namespace, runId, startedAt]))
    .digest('hex');
  return { runId, traceId: digest.slice(0, 32), rootSpanId: digest.slice(32, 48) };
}

/** An activity is not told when its run started, so Temporal is asked, once for each execution. */
export class TraceFinder {
  private readonly found = new LRUCache<string, Promise<Trace>>({ max: limits.telemetry.rememberedExecutions });

  constructor(private readonly closed: AbortSignal) {}

  find({ client, info }: Context): Promise<Trace> {
    const { workflowId = '', runId: execution = '' } = info.workflowExecution ?? {};
    const known = this.found.get(execution);
    if (known) return known;
    // The activity's own signal would end the question when its call is cancelled.
    const asked = client.withAbortSignal(this.closed, () =>
      client.withDeadline(Date.now() + limits.telemetry.findRunMs, () => ask(client, workflowId, execution)),
    );
    asked.catch(() => this.found.delete(execution));
    this.found.set(execution, asked);
    return asked;
  }
}

async function ask(client: Client, workflowId: string, execution: string | undefined): Promise<Trace> {
  const { type, parentExecution, memo, startTime } = await client.workflow.getHandle(workflowId, execution).describe();
  // The planner works in a child of the run.
  if (type !== workflowType && parentExecution?.workflowId)
    return ask(client, parentExecution.workflowId, parentExecution.runId ?? undefined);
  const { run }: RunMemo = memo ?? {};
  return traceOf(client.options.namespace, workflowId, new Date(run?.started_at ?? startTime).getTime());
}
