/** Gives each call of an activity its log in the store. */
import { Context } from '@temporalio/activity';
import type { LogSink } from '../calls/call-log.js';
import { limits } from '../limits.js';
import { LogWriter } from '../logs/writer.js';
import type { Store } from '../storage/store.js';
import { messageOf } from '../thrown.js';

/** Whose lines a log holds. */
export interface Author {
  stepId: string;
  attempt: number;
  /** Default: the activity's own workflow. */
  runId?: string;
}

const closing = new WeakMap<Context, Promise<void>[]>();

/** It takes the activity's context, since lines from the tools' process arrive outside it. */
export function openLog(context: Context, store: Store, author: Author): LogSink {
  const { namespace, workflowExecution, currentAttemptScheduledTimestampMs: scheduledAt } = context.info;
  const { stepId, attempt, runId = workflowExecution?.workflowId ?? '' } = author;
  const writer = new LogWriter(
    store,
    { namespace, runId, stepId, attempt, scheduledAt },
    (error) =>
      void context.log.warn('The log of an attempt waits for the store', { step_id: stepId, error: messageOf(error) }),
  );
  return {
    append: (stream, text) => writer.append(stream, text),
    close() {
      const pending = closing.get(context) ?? [];
      closing.set(context, pending);
      pending.push(writer.flush());
    },
  };
}

/**
 * Holds an activity's result until its logs are stored, so that whoever sees a step end can read them all. A write has
 * recorded its result by then, and a store that hangs holds it up only briefly.
 */
export async function withLogsStored<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } finally {
    await logsStored();
  }
}

/** Waits for the logs that the activity has closed since it last waited. */
export async function logsStored(): Promise<void> {
  const pending = closing.get(Context.current())?.splice(0);
  if (pending?.length) await atMost(limits.logs.closeMs, Promise.all(pending));
}

async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}
