/** What a caller is told of each kind of failure. */
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { UnreachableError, type UsageCode, UsageError } from '../client/errors.js';
import { ConfigError } from '../config/index.js';
import { ForbiddenError } from '../operations/operation.js';
import { PlanError } from '../plan/index.js';
import type { Diagnostic } from '../protocol.js';
import { messageOf } from '../thrown.js';
import type { Site } from './context.js';

/** A refusal whose message is for the caller. */
export class HttpError extends Error {
  override readonly name = 'HttpError';

  constructor(
    readonly status: ContentfulStatusCode,
    readonly code: string,
    message: string,
    readonly diagnostics: Diagnostic[] = [],
  ) {
    super(message);
  }

  get body(): { error: { code: string; message: string }; diagnostics: Diagnostic[] } {
    return { error: { code: this.code, message: this.message }, diagnostics: this.diagnostics };
  }
}

const usageStatuses: Partial<Record<UsageCode, ContentfulStatusCode>> = {
  unknown_run: 404,
  unknown_step: 404,
  unknown_trigger: 404,
  no_schedule: 409,
  schedule_busy: 409,
  run_exists: 409,
  run_open: 409,
  no_state: 409,
  too_large: 413,
  client_closed: 503,
};

/** What nobody foresaw may quote a secret, as may a tool module's failure, so those go only to the log. */
export function httpErrorOf({ log }: Site, error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof HTTPException) return new HttpError(error.status, 'invalid_request', error.message);
  if (error instanceof PlanError) return new HttpError(400, 'invalid_plan', error.message, error.diagnostics);
  if (error instanceof ForbiddenError) return new HttpError(403, error.code, error.message);
  if (error instanceof UsageError) return new HttpError(usageStatuses[error.code] ?? 400, error.code, error.message);
  if (error instanceof UnreachableError) return new HttpError(503, error.code, error.message);
  log.error('A request failed.', { error: messageOf(error) });
  return error instanceof ConfigError
    ? new HttpError(503, 'invalid_config', "The server's config or a tool module has a fault. Its log says which.")
    : new HttpError(500, 'unexpected', "The server's log says what went wrong.");
}
