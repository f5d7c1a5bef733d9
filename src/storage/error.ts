const opening = 'The blob store ';

/** The store failed. The message names the store, the cause and the fix. */
export class StorageError extends Error {
  override readonly name = 'StorageError';

  constructor(store: string, problem: string, fix: string, options?: ErrorOptions) {
    super(`${opening}${store} ${problem}. ${fix}`, options);
  }
}

interface Failure {
  message?: string | null;
  cause?: unknown;
}

/** The message of a `StorageError` behind an error or one of Temporal's failures, which may keep only its text. */
export function storageProblem(failure: unknown): string | null {
  if (typeof failure !== 'object' || failure === null) return null;
  const { message, cause }: Failure = failure;
  const start = typeof message === 'string' ? message.indexOf(opening) : -1;
  return storageProblem(cause) ?? (start < 0 ? null : (message?.slice(start) ?? null));
}
