/** What a reply has cost. */
import { z } from 'zod';
import type { ModelConfig } from '../config/models.js';
import type { Usage } from '../protocol.js';

interface Counted {
  /** The total includes what was read from the provider's cache, and what was written to it. */
  inputTokens: Record<'total' | 'cacheRead' | 'cacheWrite', number | undefined>;
  outputTokens: { total: number | undefined };
}

const totalInBody = z.object({ usage: z.object({ total_tokens: z.number() }) });

/** Some providers count reasoning only in `total_tokens`, which the SDK ignores. They bill it as output. */
export function usageOf({ name, price }: ModelConfig, counted: Counted | undefined, body: unknown): Usage {
  const inputTokens = counted?.inputTokens.total ?? 0;
  const outputTokens = counted?.outputTokens.total ?? 0;
  const tokens = Math.max(inputTokens + outputTokens, totalInBody.safeParse(body).data?.usage.total_tokens ?? 0);
  const read = Math.min(counted?.inputTokens.cacheRead ?? 0, inputTokens);
  const written = Math.min(counted?.inputTokens.cacheWrite ?? 0, inputTokens - read);
  const forInput = (inputTokens - read - written) * price.input + read * price.cachedInput + written * price.cacheWrite;
  const costUsd = (forInput + (tokens - inputTokens) * price.output) / 1e6;
  return { model: name, tokens, inputTokens, costUsd };
}
