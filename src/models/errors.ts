/** A provider's failure as a step error, whose type decides whether it is tried again. */
import { AISDKError, APICallError } from 'ai';
import { z } from 'zod';
import type { ModelConfig } from '../config/models.js';
import type { JsonObject } from '../protocol.js';
import { messageOf } from '../thrown.js';
import { retryAfterMs } from '../tools/http/retry-after.js';
import { ToolError } from '../tools/tool.js';
import { excerpt } from './reply.js';

const tooLong = /too long|too many tokens|context[ _](length|window|size)/i;

/** Not "exceeded your current quota", which Gemini also says of a limit per minute. */
const outOfCredit = [
  // OpenAI, and Moonshot.
  /insufficient_quota|credit_balance_exhausted|billing_hard_limit_reached|billing_not_active/,
  /(spend|organization_usage)_limit_exceeded|exceeded_current_quota_error/,
  // Anthropic, which has only words for two of them.
  /enforced_spend_limit_reached|credit balance is too low|reached your specified (workspace )?API usage limits/,
];

/** What a server may answer if it does not know `stream` or `stream_options`. */
const refusalsOfStreaming = [400, 405, 406, 415, 422, 501];

/** The status that Anthropic and OpenAI give each kind of error when it comes before the reply. */
const statusOfKind = new Map([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
  ['insufficient_quota', 429],
  ['overloaded_error', 529],
]);

const errorStatus = z.int().min(400).max(599);
const codeInBody = z.object({ error: z.object({ code: errorStatus }) });
const errorEvent = z.object({ message: z.string(), type: z.unknown().optional(), code: z.unknown().optional() });

function parsed(body = ''): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

function statusOfEvent({ code, type }: z.output<typeof errorEvent>): number | undefined {
  return errorStatus.safeParse(code).data ?? statusOfKind.get(String(code)) ?? statusOfKind.get(String(type));
}

interface Refusal {
  status: number;
  reason: string;
  body: string;
  headers: Record<string, string> | undefined;
  /** The request was taken, and the error came in its stream. */
  isInStream: boolean;
}

function refusalOf({ statusCode = 0, message, data, responseBody = '', responseHeaders }: APICallError): Refusal {
  const given = { body: responseBody, headers: responseHeaders };
  const json = parsed(responseBody);
  // The SDK gives 500 or 529 for any error that opens Anthropic's stream.
  const event = statusCode >= 500 && isEventStream(responseHeaders) ? errorEvent.safeParse(json).data : undefined;
  if (event) return { ...given, status: statusOfEvent(event) ?? statusCode, reason: event.message, isInStream: true };
  return {
    ...given,
    // OpenRouter has sent 200 by the time a model fails, and puts the real status in the body.
    status: (statusCode === 200 ? codeInBody.safeParse(json).data?.error.code : undefined) ?? statusCode,
    // The SDK gives only the status text for a body that is not in the provider's own format.
    reason: (data === undefined && responseBody.trim()) || message,
    isInStream: statusCode === 200 || isEventStream(responseHeaders),
  };
}

function isEventStream(headers: Refusal['headers']): boolean {
  return headers?.['content-type']?.startsWith('text/event-stream') ?? false;
}

/** The server has turned the request down for being one for a stream, and has done no work. */
export function refusesStreams(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return false;
  const { status, body, isInStream } = refusalOf(error);
  const isNamed = status >= 400 && status < 500 && status !== 429 && /\bstream/i.test(body);
  return !isInStream && (isNamed || status === 501);
}

export function streamingAdvice({ name }: ModelConfig): string {
  return `If the server cannot stream, set models.${name}.stream: false.`;
}

function verdict(refusal: Refusal, config: ModelConfig): { type: string; advice?: string } {
  const { status, reason, body, isInStream } = refusal;
  const { name, apiKeyEnv } = config;
  if (status === 402 || outOfCredit.some((sign) => sign.test(body)))
    return { type: 'denied', advice: "Add credit to the provider's account, or raise its spending limit." };
  if (status === 429) return { type: 'rate_limit' };
  const mayBeStreaming =
    config.stream && !isInStream && (refusalsOfStreaming.includes(status) || /\bstream/i.test(body));
  const streaming = mayBeStreaming ? streamingAdvice(config) : undefined;
  if (status === 408 || status === 409 || status >= 500) return { type: 'connection_error', advice: streaming };
  if (status === 401 || status === 403) {
    const advice = apiKeyEnv ? `Check ${apiKeyEnv} in the worker's environment.` : `Set models.${name}.api_key_env.`;
    return { type: 'denied', advice: streaming ?? advice };
  }
  if (status === 413 || tooLong.test(excerpt(reason))) return { type: 'limit', advice: 'Shorten the prompt.' };
  const misnamed = status === 404 || status < 400;
  const naming = misnamed ? `Check "model" and "base_url" of models.${name}.` : undefined;
  return { type: 'invalid_args', advice: streaming ?? naming };
}

function refused(config: ModelConfig, refusal: Refusal): ToolError {
  const reason = excerpt(refusal.reason);
  const { type, advice } = verdict(refusal, config);
  const said = advice ? `${reason.replace(/\.$/, '')}. ${advice}` : reason;
  return new ToolError(`The model "${config.name}" answered ${refusal.status}: ${said}`, {
    type,
    retryAfterMs: retryAfterMs(refusal.headers?.['retry-after']),
  });
}

/** The client has turned the request down, and has sent nothing. */
function unsent({ name }: ModelConfig, { message, cause }: AISDKError): ToolError {
  const reason = excerpt(cause === undefined ? message : messageOf(cause));
  return new ToolError(`The model "${name}" cannot be asked. Check models.${name}.options. ${reason}`, {
    type: 'invalid_args',
  });
}

export function providerError(config: ModelConfig, error: unknown): ToolError {
  if (AISDKError.isInstance(error) && error.name === 'AI_InvalidArgumentError') return unsent(config, error);
  const refusal = APICallError.isInstance(error) ? refusalOf(error) : undefined;
  if (refusal && refusal.status >= 300) return refused(config, refusal);
  const reason = refusal ? excerpt(refusal.reason) : String(error);
  return new ToolError(`The model "${config.name}" gave no reply that can be read, at ${config.baseUrl}: ${reason}`, {
    type: 'connection_error',
  });
}

/** The error in one chunk of a stream, if it holds one that stands for a status. */
export function errorInStream(config: ModelConfig, chunk: JsonObject, headers: Refusal['headers']): ToolError | null {
  const event = chunk.error ? errorEvent.safeParse(chunk.error).data : undefined;
  const status = event && statusOfEvent(event);
  if (!event || !status) return null;
  return refused(config, {
    status,
    reason: event.message,
    body: JSON.stringify(chunk.error),
    headers,
    isInStream: true,
  });
}
