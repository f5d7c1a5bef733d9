/** Sends a request and follows its redirects. What an error says of retrying decides whether a write is repeated. */
import { STATUS_CODES } from 'node:http';
import { Client, type Dispatcher, errors } from 'undici';
import type { HttpConfig } from '../../config/access.js';
import { limits } from '../../limits.js';
import { messageOf } from '../../thrown.js';
import { type ToolContext, ToolError } from '../tool.js';
import { admit } from './addresses.js';
import { readBody, readExcerpt } from './body.js';
import { type HttpArgs, type HttpRequest, redirected, requestOf } from './request.js';
import { retryAfterMs } from './retry-after.js';

interface Answer {
  status: number;
  headers: Record<string, string>;
  body: unknown;
}

const redirectStatuses = [301, 302, 303, 307, 308];

export async function exchange(args: HttpArgs, config: HttpConfig, ctx: ToolContext): Promise<Answer> {
  let request = requestOf(args);
  for (let redirects = 0; redirects <= limits.http.redirects; redirects++) {
    try {
      const result = await send(request, args.ok_status ?? [], config, ctx);
      if ('status' in result) return result;
      request = result;
    } catch (error) {
      throw redirects > 0 && args.method !== undefined && error instanceof ToolError ? afterWrite(error) : error;
    }
  }
  throw new ToolError(`The request was redirected over ${limits.http.redirects} times, last to ${request.url.origin}.`);
}

/** The first request may have taken effect, so nothing that happens to a later one can vouch for a retry. */
function afterWrite({ message, type, retryAfterMs }: ToolError): ToolError {
  const options = { type: type === 'rate_limit' ? 'connection_error' : type, retryAfterMs };
  return new ToolError(`The request was sent, and its redirect failed. ${message}`, options);
}

/** Gives the answer, or the request to send next. Each has its own connection, so each is checked. */
async function send(
  request: HttpRequest,
  okStatus: number[],
  config: HttpConfig,
  ctx: ToolContext,
): Promise<Answer | HttpRequest> {
  const { method, url, headers, body } = request;
  const lookup = admit(url, config, ctx.secrets);
  // Undici leaves its listener on the signal when a body goes unread, as a redirect's does.
  const signal = AbortSignal.any([ctx.signal]);
  // The step's timeout is the only one on a slow answer.
  const client = new Client(url.origin, { connect: { lookup }, headersTimeout: 0, bodyTimeout: 0 });
  let connected = false;
  client.once('connect', () => (connected = true));
  try {
    const response = await client.request({ method, path: url.pathname + url.search, headers, body, signal });
    // Closing the connection fails a body that was left unread.
    response.body.on('error', () => undefined);
    return await receive(request, response, okStatus);
  } catch (error) {
    throw error instanceof ToolError || signal.aborted ? error : connectionError(request, error, connected);
  } finally {
    await client.destroy();
  }
}

async function receive(
  request: HttpRequest,
  response: Dispatcher.ResponseData,
  okStatus: number[],
): Promise<Answer | HttpRequest> {
  const status = response.statusCode;
  const headers = Object.fromEntries(
    Object.entries(response.headers).map(([name, value]) => [name, [value].flat().join(', ')]),
  );
  if (status < 300 || okStatus.includes(status))
    return { status, headers, body: await readBody(response.body, headers) };
  if (redirectStatuses.includes(status) && headers.location) return redirected(request, status, headers.location);

  const excerpt = await readExcerpt(response.body, headers);
  const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  const type = status === 429 ? 'rate_limit' : status >= 500 ? 'connection_error' : 'tool_error';
  throw new ToolError(`${subject(request)} was answered with ${answer}${excerpt ? `: ${excerpt}` : '.'}`, {
    type,
    retryAfterMs: retryAfterMs(headers['retry-after']),
  });
}

/** A path or a query may hold part of a secret, which no mask would find. */
function subject({ method, url }: HttpRequest): string {
  return `The ${method} request to ${url.origin}`;
}

function connectionError(request: HttpRequest, error: unknown, connected: boolean): ToolError {
  const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const reason = messageOf(first);
  if (error instanceof errors.InvalidArgumentError) {
    return new ToolError(`${subject(request)} cannot be sent: ${reason}.`, { type: 'invalid_args' });
  }
  return connected
    ? new ToolError(`${subject(request)} got no whole answer: ${reason}.`, { type: 'connection_error' })
    : new ToolError(`${subject(request)} could not connect: ${reason}.`, { type: 'connection_error', retryable: true });
}
