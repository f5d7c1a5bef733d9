/** Turns Octokit's errors into step errors. None keeps its cause, which holds the request. */
import { z } from 'zod';
import type { GithubConfig } from '../../config/access.js';
import { limits } from '../../limits.js';
import { shorten } from '../../protocol/safe-text.js';
import { codeOf, messageOf } from '../../thrown.js';
import { retryAfterMs } from '../http/retry-after.js';
import { ToolError } from '../tool.js';

/** GitHub answered, and did not do what was asked. */
export class Refusal extends ToolError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

const answered = z.object({
  message: z.string(),
  response: z.object({ status: z.number(), headers: z.record(z.string(), z.coerce.string()) }),
});

const unsentCodes = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT', 'EPROXY'];

export function failureOf(error: unknown, repo: string, config: GithubConfig): ToolError {
  const parsed = answered.safeParse(error);
  if (!parsed.success) return connectionError(error, config);
  const { status, headers } = parsed.data.response;
  const said = parsed.data.message.trim();
  const message = `GitHub answered ${status} for ${repo}: ${shorten(said, limits.http.excerptBytes)}`;
  const wait = rateLimitMs(status, headers, said);
  if (wait !== undefined) return new ToolError(message, { type: 'rate_limit', retryAfterMs: wait });
  if (status >= 500 || status === 408) return new ToolError(message, { type: 'connection_error' });
  return new Refusal([401, 403, 404].includes(status) ? `${message} (${tokenHint(config)})` : message, status);
}

/** The primary limit says when it resets. A secondary one may say how long to wait, or only that it was hit. */
function rateLimitMs(status: number, headers: Record<string, string>, message: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const asked = retryAfterMs(headers['retry-after']);
  if (asked !== undefined) return asked;
  const isSpent = headers['x-ratelimit-remaining'] === '0';
  const resetMs = Number(headers['x-ratelimit-reset']) * 1000;
  if (isSpent && resetMs > 0) return Math.max(resetMs - Date.now(), 0) + limits.github.resetMarginMs;
  return isSpent || status === 429 || /rate limit/i.test(message) ? limits.github.rateLimitMs : undefined;
}

function tokenHint({ tokenEnv }: GithubConfig): string {
  return process.env[tokenEnv]
    ? `check the name, and that the token in ${tokenEnv} is valid and has access`
    : `no token was sent: set ${tokenEnv} in the worker's environment`;
}

function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

function connectionError(error: unknown, { baseUrl }: GithubConfig): ToolError {
  const cause = rootCause(error);
  const isUnsent = unsentCodes.includes(codeOf(cause));
  const message = `GitHub at ${baseUrl} gave no answer: ${messageOf(cause)}.`;
  return new ToolError(message, { type: 'connection_error', ...(isUnsent && { retryable: true }) });
}
