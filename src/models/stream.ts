/** Reads a reply as it comes. A stream has its status before its text, so only its last events tell if it is whole. */
import { InvalidResponseDataError } from 'ai';
import type { ModelConfig } from '../config/models.js';
import { isJsonObject } from '../protocol.js';
import { messageOf } from '../thrown.js';
import { endingOf, failureIn } from './ending.js';
import { errorInStream, streamingAdvice } from './errors.js';
import { Parts } from './parts.js';
import type { Client, Request } from './providers.js';
import { type Ending, excerpt, isEnded, type Listener, type Reply } from './reply.js';
import { usageOf } from './usage.js';

type Finish = Pick<Awaited<ReturnType<Client['doGenerate']>>, 'finishReason' | 'usage'>;

export async function streamedReply(
  config: ModelConfig,
  client: Client,
  request: Request,
  hear: Listener,
): Promise<Reply> {
  const { stream, response } = await client.doStream({ ...request, includeRawChunks: true });
  const parts = new Parts(hear);
  let warnings: unknown[] = [];
  let finish: Finish | undefined;
  let chunkWithUsage: unknown;
  // The first fault stands: the SDK reads on after one, and may still report that the model stopped.
  let fault: Ending | undefined;
  try {
    for await (const part of stream) {
      if (part.type === 'stream-start') warnings = part.warnings;
      else if (part.type === 'finish') finish = part;
      else if (part.type === 'error') fault ??= unreadable(config, part.error);
      else if (part.type !== 'raw') parts.add(part);
      else if (isJsonObject(part.rawValue)) {
        if (part.rawValue.usage) chunkWithUsage = part.rawValue;
        const error = errorInStream(config, part.rawValue, response?.headers);
        fault ??= error ? { kind: 'failed', error } : failureIn(part.rawValue);
      }
    }
  } catch (error) {
    request.abortSignal?.throwIfAborted();
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    fault ??= { kind: 'broken', reason: `Its stream broke off: ${excerpt(messageOf(cause))}` };
  }
  const ending = fault ?? endingOf(finish?.finishReason.unified ?? 'other', finish?.finishReason.raw, undefined);
  const usage = usageOf(config, finish?.usage, chunkWithUsage);
  if (isEnded(ending) && usage.tokens === 0) {
    const message = `The stream has no count of tokens, so no budget sees this reply. ${streamingAdvice(config)}`;
    warnings = [...warnings, { type: 'other', message }];
  }
  return { text: parts.text, parts: parts.all, ending, warnings, usage };
}

function unreadable(config: ModelConfig, error: unknown): Ending {
  const said = excerpt(messageOf(error));
  if (InvalidResponseDataError.isInstance(error)) return { kind: 'broken', reason: said };
  return { kind: 'broken', reason: `A part of its stream cannot be read. ${streamingAdvice(config)} ${said}` };
}
