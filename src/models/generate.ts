/**
 * One request to a provider. Import it only on first use: the AI SDK is slow to load. It calls the provider's client
 * itself, since `streamText` keeps every chunk until the reply ends.
 */
import type { ModelConfig } from '../config/models.js';
import { ToolError } from '../tools/tool.js';
import { endingOf } from './ending.js';
import { providerError, refusesStreams } from './errors.js';
import type { Question } from './messages.js';
import { Parts } from './parts.js';
import { type Client, clientFor, type Request } from './providers.js';
import { isEnded, type Listener, type Reply } from './reply.js';
import { requestFor } from './request.js';
import { streamedReply } from './stream.js';
import { keepingDigits, NotStreamed, type Send, send, sendForStream } from './transport.js';
import { usageOf } from './usage.js';

/** The models whose server has refused a stream, or has sent one that no budget could count. */
const unfitToStream = new WeakSet<ModelConfig>();

function keyOf({ name, apiKeyEnv }: ModelConfig): string | undefined {
  if (apiKeyEnv === null) return undefined;
  const key = process.env[apiKeyEnv]?.trim();
  if (key && /^[ -~]+$/.test(key)) return key;
  const fault = key ? 'a key with characters that no header can carry' : 'no key';
  throw new ToolError(`The model "${name}" has ${fault}. Set ${apiKeyEnv} in the worker's environment.`, {
    type: 'denied',
  });
}

async function wholeReply(config: ModelConfig, client: Client, request: Request, hear: Listener): Promise<Reply> {
  const { content, finishReason, usage, response, warnings } = await client.doGenerate(request);
  const parts = new Parts(hear);
  for (const part of content) parts.add(part);
  const ending = endingOf(finishReason.unified, finishReason.raw, response?.body);
  return { text: parts.text, parts: parts.all, ending, warnings, usage: usageOf(config, usage, response?.body) };
}

export async function generate(
  config: ModelConfig,
  question: Question,
  signal: AbortSignal,
  hear: Listener,
): Promise<Reply> {
  const key = keyOf(config);
  const request = requestFor(config, question, signal);
  const whole = async (by: Send): Promise<Reply> =>
    wholeReply(
      config,
      await clientFor(config, key, config.provider === 'anthropic' ? keepingDigits(by) : by),
      request,
      hear,
    );
  try {
    if (!config.stream || unfitToStream.has(config)) return await whole(send);
    const client = await clientFor(config, key, sendForStream);
    const reply = await streamedReply(config, client, request, hear).catch(async (error: unknown) => {
      // The body that has come is read, since a second request would be billed too.
      if (error instanceof NotStreamed) return whole(() => Promise.resolve(error.response));
      if (!refusesStreams(error)) throw error;
      const plain = await whole(send);
      unfitToStream.add(config);
      return plain;
    });
    if (isEnded(reply.ending) && reply.usage.tokens === 0) unfitToStream.add(config);
    return reply;
  } catch (error) {
    throw signal.aborted ? error : providerError(config, error);
  }
}
