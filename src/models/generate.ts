/** One request to a provider. Import it only on first use: the AI SDK is slow to load. */
import { generateText, Output } from 'ai';
import type { ModelConfig } from '../config/models.js';
import type { JsonObject } from '../protocol.js';
import { ToolError } from '../tools/tool.js';
import { providerError } from './errors.js';
import { languageModel } from './providers.js';
import type { Reply } from './reply.js';

// The SDK would print them on standard output, which belongs to `--json` and to MCP.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

/** Strict mode refuses most schemas, and the reply is checked against the whole of one anyway. */
const providerOptions = { openai: { strictJsonSchema: false }, compatible: { strictJsonSchema: false } };

function keyOf({ name, apiKeyEnv }: ModelConfig): string | undefined {
  if (apiKeyEnv === null) return undefined;
  const key = process.env[apiKeyEnv]?.trim();
  if (key && /^[ -~]+$/.test(key)) return key;
  const fault = key ? 'a key with characters that no header can carry' : 'no key';
  throw new ToolError(`The model "${name}" has ${fault}. Set ${apiKeyEnv} in the worker's environment.`, {
    type: 'denied',
  });
}

/** The reply stays text, since `Output.object` throws on a fenced one. Providers take only the schema of an object. */
function outputFor(config: ModelConfig, schema: JsonObject | undefined): ReturnType<typeof Output.text> {
  if (!config.structuredOutput || schema?.type !== 'object') return Output.text();
  return { ...Output.text(), responseFormat: Promise.resolve({ type: 'json', schema }) };
}

export async function generate(
  config: ModelConfig,
  { prompt, system, schema }: { prompt: string; system?: string; schema?: JsonObject },
  signal: AbortSignal,
): Promise<Reply> {
  const result = await generateText({
    model: await languageModel(config, keyOf(config)),
    prompt,
    system: system || undefined,
    output: outputFor(config, schema),
    maxOutputTokens: config.maxOutputTokens,
    providerOptions,
    maxRetries: 0,
    abortSignal: signal,
  }).catch((error: unknown) => {
    throw signal.aborted ? error : providerError(config, error);
  });
  const { inputTokens = 0, outputTokens = 0 } = result.usage;
  const costUsd = (inputTokens * config.price.input + outputTokens * config.price.output) / 1e6;
  const { text, finishReason, warnings = [] } = result;
  return { text, finishReason, warnings, usage: { tokens: inputTokens + outputTokens, costUsd } };
}
