/**
 * Why a call was refused.
 *
 * - `unknown_run`, `unknown_step`, `unknown_trigger`: nothing has that id.
 * - `run_exists`: the id is taken by a run with another plan, inputs or labels.
 * - `run_open`: the run cannot be deleted yet.
 * - `no_state`: the run's state cannot be had, as while its first plan is checked.
 * - `invalid_id`, `invalid_label`, `invalid_filter`, `invalid_age`, `invalid_cursor`, `invalid_time`: that value cannot
 *   be used.
 * - `too_large`: the plan, inputs or decision exceed what Temporal takes in one message.
 * - `not_json`: an input or a decision holds what JSON would lose.
 * - `client_closed`: `close()` was called.
 * - `worker_in_use`: the local stack has open runs of another config.
 * - `not_a_schedule`, `no_schedule`, `schedule_busy`: the trigger is a webhook, no worker has made its schedule yet, or
 *   the schedule is busy.
 * - `invalid_token`, `invalid_server`: the command line cannot use `DPLAN_TOKEN`, or the server's address.
 */
export type UsageCode =
  | 'unknown_run'
  | 'unknown_step'
  | 'unknown_trigger'
  | 'not_a_schedule'
  | 'no_schedule'
  | 'schedule_busy'
  | 'invalid_time'
  | 'run_exists'
  | 'run_open'
  | 'no_state'
  | 'invalid_age'
  | 'invalid_id'
  | 'invalid_cursor'
  | 'too_large'
  | 'not_json'
  | 'client_closed'
  | 'worker_in_use'
  | 'invalid_token'
  | 'invalid_server'
  | 'invalid_label'
  | 'invalid_filter';

/** The caller asked for something that cannot be done, and asking again will not help. */
export class UsageError extends Error {
  override readonly name = 'UsageError';

  constructor(
    readonly code: UsageCode,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Temporal, a worker or the blob store did not answer. The run itself is unharmed.
 *
 * - `temporal_unreachable`: Temporal does not answer, refuses the credentials or lacks the namespace.
 * - `no_worker`: no worker of the run's task queue is alive. Temporal keeps a start or a decision that was sent, and it
 *   takes effect once one is up.
 * - `storage`: the blob store lacks a blob, or cannot be read or written.
 * - `server_unreachable`: the server that the command line sends its token to does not answer.
 *
 * `watch`, `wait`, `result` and `events` bear an outage for 10 s, and other calls for 4 s. `start` waits 8 s for a
 * worker. A server that hangs gets at least 8 s. A slow answer is waited for as long as a worker's heartbeat goes on,
 * or for 10 s if the server does not list its workers. A local stack that has died is started again.
 */
export class UnreachableError extends Error {
  override readonly name = 'UnreachableError';

  constructor(
    readonly code: 'temporal_unreachable' | 'no_worker' | 'storage' | 'server_unreachable',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** No worker of the task queue is alive, so none of its runs can answer. */
export class SilentQueueError extends UnreachableError {}

export function unknownRun(id: string): UsageError {
  return new UsageError('unknown_run', `No run has the id ${JSON.stringify(id)}. \`dplan list\` shows the runs.`);
}

/** Adds what became of the caller's message to a `no_worker` error, and leaves any other error as it is. */
export function noteKept(error: unknown, note: string): unknown {
  return error instanceof UnreachableError && error.code === 'no_worker'
    ? new UnreachableError(error.code, `${error.message} ${note}`)
    : error;
}
