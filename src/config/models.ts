/** The `models` section. */
import { z } from 'zod';
import { makeDiagnostic } from '../plan/index.js';
import type { Path } from '../plan/path.js';
import { count, jsonObject } from '../plan/schema-fields.js';
import { nameHint, quote } from '../plan/wording.js';
import { type Diagnostic, isJsonObject, type JsonObject } from '../protocol.js';
import { variableName } from './access.js';
import { baseUrl, inAnyCase, oneOrMore, text } from './fields.js';

const provider = z.enum(['anthropic', 'openai', 'openai-compatible']);

export interface ModelConfig {
  /** What plans call it. `model` is what the provider calls it. */
  name: string;
  provider: z.output<typeof provider>;
  model: string;
  baseUrl: string;
  /** Null for a server that takes no key. */
  apiKeyEnv: string | null;
  /** USD per million tokens. */
  price: { input: number; output: number; cachedInput: number; cacheWrite: number };
  /** The names of the models to ask when this one is busy or down. */
  fallback: string[];
  /** For the provider's client. */
  options: JsonObject;
  maxOutputTokens: number | undefined;
  /** What the server holds of a prompt and its reply together. */
  contextTokens: number | undefined;
  /** Whether a schema also goes in the provider's own field for it. */
  structuredOutput: boolean;
  /** Whether the reply is asked for as a stream. */
  stream: boolean;
}

export const defaultModel = 'default';

const usual = {
  anthropic: { baseUrl: 'https://api.anthropic.com/v1', apiKeyEnv: 'ANTHROPIC_API_KEY' },
  openai: { baseUrl: 'https://api.openai.com/v1', apiKeyEnv: 'OPENAI_API_KEY' },
  'openai-compatible': { baseUrl: null, apiKeyEnv: null },
};

const usd = z.number().min(0);
const price = z.strictObject({ input: usd, output: usd, cached_input: usd.optional(), cache_write: usd.optional() });

/** Anthropic bills a write to its cache at these multiples of input, by how long it lasts. */
const cacheWriteFactors = { usual: 1.25, hour: 2 };

function priceOf(given: z.output<typeof price>, { cacheControl }: JsonObject): ModelConfig['price'] {
  const { input, output } = given;
  const factor = cacheWriteFactors[isJsonObject(cacheControl) && cacheControl.ttl === '1h' ? 'hour' : 'usual'];
  return { input, output, cachedInput: given.cached_input ?? input, cacheWrite: given.cache_write ?? input * factor };
}

const model = z
  .strictObject({
    provider: inAnyCase(provider),
    model: text,
    base_url: baseUrl('http://localhost:11434/v1').nullish(),
    api_key_env: variableName.nullish(),
    price: price.default({ input: 0, output: 0 }),
    fallback: oneOrMore(text).default([]),
    options: jsonObject.default({}),
    max_output_tokens: count.optional(),
    context_tokens: count.optional(),
    structured_output: z.boolean().optional(),
    stream: z.boolean().default(true),
  })
  .transform((given, ctx): Omit<ModelConfig, 'name'> => {
    const url = given.base_url ?? usual[given.provider].baseUrl;
    if (url === null) {
      const hint = 'Add it, as in base_url: http://localhost:11434/v1.';
      ctx.addIssue({ code: 'custom', message: 'An openai-compatible model needs "base_url".', params: { hint } });
      return z.NEVER;
    }
    return {
      provider: given.provider,
      model: given.model,
      baseUrl: url,
      apiKeyEnv: given.api_key_env ?? usual[given.provider].apiKeyEnv,
      price: priceOf(given.price, given.options),
      fallback: given.fallback,
      options: given.options,
      maxOutputTokens: given.max_output_tokens,
      contextTokens: given.context_tokens,
      // Anthropic's field takes only a part of JSON Schema, and closes every object.
      structuredOutput: given.structured_output ?? given.provider !== 'anthropic',
      stream: given.stream,
    };
  });

export const modelsSchema = z
  .record(z.string(), model)
  .transform((given): ModelConfig[] => Object.entries(given).map(([name, each]) => ({ name, ...each })));

/** The model and those that it falls back to, each followed by its own, and none twice. Empty for an unknown name. */
export function withFallbacks(name: string, models: readonly ModelConfig[]): ModelConfig[] {
  const found = new Set<ModelConfig>();
  const visit = (next: string): void => {
    const model = models.find((each) => each.name === next);
    if (!model || found.has(model)) return;
    found.add(model);
    model.fallback.forEach(visit);
  };
  visit(name);
  return [...found];
}

function unknownModel(path: Path, name: string, models: ModelConfig[]): Diagnostic[] {
  const names = models.map((each) => each.name);
  if (names.includes(name)) return [];
  const hint = nameHint(name, names) ?? 'Add it under "models", with its provider and model.';
  return [makeDiagnostic('unknown_model', path, `No model is named ${quote(name)}.`, hint)];
}

/** For a section that names a model which `models` lacks. */
export function modelProblems(section: string, name: string | null | undefined, models: ModelConfig[]): Diagnostic[] {
  return name == null ? [] : unknownModel([section, 'model'], name, models);
}

export function fallbackProblems(models: ModelConfig[]): Diagnostic[] {
  return models.flatMap((model) =>
    model.fallback.flatMap((other, at) => {
      const path = ['models', model.name, 'fallback', at];
      if (!withFallbacks(other, models).includes(model)) return unknownModel(path, other, models);
      const message = `Falling back to ${quote(other)} leads back to ${quote(model.name)}.`;
      return [makeDiagnostic('schema', path, message, 'Remove it. A retry starts from the first model anyway.')];
    }),
  );
}
