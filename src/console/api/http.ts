/** Calls to the public API. */
import type { Diagnostic } from '../../protocol.js';
import { bounds } from '../bounds.js';
import { printed } from '../printed.js';
import { basePath } from '../served.js';

interface ErrorBody {
  error?: { code: string; message: string };
  diagnostics?: Diagnostic[];
}

export class ApiError extends Error {
  override readonly name = 'ApiError';

  /** The status is 0 where the server gave no answer. */
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly diagnostics: Diagnostic[] = [],
  ) {
    super(message);
  }
}

/** Asking again may go better. */
export function isOutage(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

export interface Reply<Body> {
  body: Body;
  headers: Headers;
}

export async function call<Body>(
  route: string,
  init: RequestInit = {},
  patienceMs: number = bounds.replyMs,
): Promise<Reply<Body>> {
  const unreachable = new ApiError(0, 'unreachable', 'The server cannot be reached.');
  const signal = AbortSignal.any([AbortSignal.timeout(patienceMs), ...(init.signal ? [init.signal] : [])]);
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(basePath + route, { ...init, signal });
    // What is not JSON comes from a proxy that has nothing behind it.
    body = response.status === 204 ? null : await response.json();
  } catch {
    throw unreachable;
  }
  // The server is of this release, so its replies have the operations' types.
  if (response.ok) return { body: body as Body, headers: response.headers };
  const { error, diagnostics } = (body ?? {}) as ErrorBody;
  throw error?.message ? new ApiError(response.status, error.code, error.message, diagnostics) : unreachable;
}

export async function get<Body>(route: string, signal?: AbortSignal): Promise<Body> {
  return (await call<Body>(route, { signal })).body;
}

export async function post<Body>(
  route: string,
  body: object = {},
  signal?: AbortSignal,
  patienceMs?: number,
): Promise<Body> {
  const headers = { 'content-type': 'application/json' };
  return (await call<Body>(route, { method: 'POST', headers, body: printed(body), signal }, patienceMs)).body;
}
