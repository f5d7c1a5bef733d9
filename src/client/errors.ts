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

/** Temporal, a worker or the blob store did not answer. The run itself is unharmed. */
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
