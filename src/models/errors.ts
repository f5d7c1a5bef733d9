/** A provider's failure as a step error, whose type decides whether it is tried again. */
import { APICallError } from 'ai';
import type { ModelConfig } from '../config/models.js';
import { retryAfterMs } from '../tools/http/retry-after.js';
import { ToolError } from '../tools/tool.js';
import { excerpt } from './reply.js';

const tooLong = /too long|too many tokens|context[ _](length|window|size)/i;

/** The SDK gives only the status text for a body that is not in the provider's own format. */
function reasonOf({ message, data, responseBody }: APICallError): string {
  const body = data === undefined ? responseBody?.trim() : undefined;
  return excerpt(body || message);
}

function verdict(status: number, reason: string, { name, apiKeyEnv }: ModelConfig): { type: string; advice?: string } {
  if (status === 429) return { type: 'rate_limit' };
  if (status === 408 || status === 409 || status >= 500) return { type: 'connection_error' };
  if (status === 401 || status === 403) {
    const advice = apiKeyEnv ? `Check ${apiKeyEnv} in the worker's environment.` : `Set models.${name}.api_key_env.`;
    return { type: 'denied', advice };
  }
  if (status === 413 || tooLong.test(reason)) return { type: 'limit', advice: 'Shorten the prompt.' };
  const misnamed = status === 404 || status < 400;
  return { type: 'invalid_args', advice: misnamed ? `Check "model" and "base_url" of models.${name}.` : undefined };
}

export function providerError(config: ModelConfig, error: unknown): ToolError {
  const subject = `The model "${config.name}"`;
  if (!APICallError.isInstance(error) || error.statusCode === undefined || error.statusCode < 300) {
    const reason = APICallError.isInstance(error) ? reasonOf(error) : String(error);
    return new ToolError(`${subject} gave no reply that can be read, at ${config.baseUrl}: ${reason}`, {
      type: 'connection_error',
    });
  }
  const reason = reasonOf(error);
  const { type, advice } = verdict(error.statusCode, reason, config);
  const said = advice ? `${reason.replace(/\.$/, '')}. ${advice}` : reason;
  return new ToolError(`${subject} answered ${error.statusCode}: ${said}`, {
    type,
    retryAfterMs: retryAfterMs(error.responseHeaders?.['retry-after']),
  });
}
