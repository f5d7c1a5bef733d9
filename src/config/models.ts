/** The `models` section. */
import { z } from 'zod';
import { makeDiagnostic } from '../plan/index.js';
import type { Path } from '../plan/path.js';
import { count, jsonObject } from '../plan/schema-fields.js';
import { nameHint, quote } from '../plan/wording.js';
import { type Diagnostic, isJsonObject, type JsonObject } from '../protocol.js';
import { variableName } from './access.js';
import { baseUrl, inAnyCase, markdown, oneOrMore, text } from './fields.js';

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
const price = z.strictObject({
  input: usd.describe('For tokens of the prompt.'),
  output: usd.describe('For tokens of the reply, and those that show only in `total_tokens`, as reasoning may.'),
  cached_input: usd.optional().describe('For tokens read from the cache. Default: `input`.'),
  cache_write: usd
    .optional()
    .describe('For tokens written to it. Default: 1.25 × `input`, or 2 × for a cache of an hour.'),
});

/** Anthropic bills a write to its cache at these multiples of input, by how long it lasts. */
const cacheWriteFactors = { usual: 1.25, hour: 2 };

function priceOf(given: z.output<typeof price>, { cacheControl }: JsonObject): ModelConfig['price'] {
  const { input, output } = given;
  const factor = cacheWriteFactors[isJsonObject(cacheControl) && cacheControl.ttl === '1h' ? 'hour' : 'usual'];
  return { input, output, cachedInput: given.cached_input ?? input, cacheWrite: given.cache_write ?? input * factor };
}

const aboutApiKeyEnv = {
  description: "The worker's variable that holds the key. Default: `ANTHROPIC_API_KEY`, `OPENAI_API_KEY` or none.",
  details: markdown('The key is masked wherever it occurs, so give no dummy word to a server that needs none.'),
};

const aboutPrice = {
  description: 'US dollars for a million tokens. Without it, `budget.cost_usd` does not see this model.',
  details: markdown(
    'Every reply counts, unusable ones too, and cached tokens count in full as input tokens. The count comes at a',
    "reply's end, so a call that times out, is aborted or loses its connection counts nothing, though the provider",
    'may bill it.',
  ),
};

const aboutFallback = {
  description: 'Other models, to ask when this one is busy or down.',
  details: markdown(
    "After a `connection_error` or a `rate_limit`, the same attempt asks the next. Each fallback's own follow it,",
    'and a loop is refused. A refused request, a bad key, an unusable reply or a model that hangs does not fall',
    "back. A retry, and an agent's next turn, start from the first again.",
    '',
    '`usage.model` is the one that answered, and those before it count too, each at its own price. If all fail, the',
    "error has the first one's type and every reason. A server that demands reasoning on every earlier call may",
    "refuse a conversation that another model began, so do not make it an agent's fallback.",
  ),
};

const aboutOptions = {
  description:
    "The AI SDK's provider options, in its spelling, such as `{ reasoningEffort: low }` or " +
    '`{ thinking: { type: enabled, budgetTokens: 4000 } }`.',
  details: markdown(
    'An unknown name is ignored, except that `openai-compatible` adds it to the request. A value of the wrong shape',
    'fails the step as `invalid_args`.',
    '',
    "Anthropic is asked to cache an agent's conversation and the planner's system prompt, for five minutes. For an",
    'agent that waits longer, `{ cacheControl: { type: ephemeral, ttl: 1h } }` makes it an hour, and caches plain',
    'calls too. Other providers cache unasked.',
  ),
};

const aboutContextTokens = {
  description: 'What the server holds of a prompt and its reply together. Default: no bound.',
  details: markdown(
    'A prompt that would not fit fails as `limit`, unsent. Its size is an estimate, usually too high, but up to a',
    'fifth too low for text such as base64 or German. A file counts as 1,600 tokens, too few for a long PDF. So a',
    "reply is also refused if the server's own count shows a full context.",
    '',
    'An agent first replaces its oldest results by short notes, a quarter of the context at a time so that the',
    'cache holds in between. It keeps a fifth free for the reply, or `max_output_tokens` if that is more, up to',
    'half.',
  ),
};

const aboutStream = {
  description: 'Asks for the reply as a stream, so that it is logged as it comes.',
  details: markdown(
    'A server may answer with one JSON body. If it refuses with 501, or with an error that speaks of a stream, it',
    'is asked without one from then on. Set `false` if it refuses without saying why, or if its streams have no',
    'count of tokens: a worker then stops asking for streams, but no budget sees the first reply.',
  ),
};

const model = z
  .strictObject({
    provider: inAnyCase(provider).describe("The API: Anthropic's Messages, or Chat Completions for the other two."),
    model: text.describe("The provider's name for the model."),
    base_url: baseUrl('http://localhost:11434/v1')
      .nullish()
      .describe('Required for `openai-compatible`. Redirects are not followed.'),
    api_key_env: variableName.nullish().meta(aboutApiKeyEnv),
    price: price.default({ input: 0, output: 0 }).meta(aboutPrice),
    fallback: oneOrMore(text).default([]).meta(aboutFallback),
    options: jsonObject.default({}).meta(aboutOptions),
    max_output_tokens: count
      .optional()
      .describe(
        "The longest reply. Default: the model's own, or 4,096 for one behind Anthropic's API that is not a " +
          'Claude.',
      ),
    context_tokens: count.optional().meta(aboutContextTokens),
    structured_output: z
      .boolean()
      .optional()
      .describe(
        "Also sends a schema in the provider's own field. Turn it off for a server that refuses " +
          '`response_format`. Default: on, except for `anthropic`.',
      ),
    stream: z.boolean().default(true).meta(aboutStream),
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

export const aboutModels = {
  description:
    '[Models](../guides/models.md) for steps, agents, the judge and the planner, by name. `default` ' +
    'serves where none is named.',
  details: markdown(
    'The replies of all are read alike:',
    '',
    '- A reply counts only if the provider says that the model ended it, with `stop`, `end_turn`, `stop_sequence`,',
    '`eos` or `eos_token`. A server that gives no finish reason cannot be used.',
    '- Reasoning is left out: a `<think>` block, or all before a lone `</think>`. A tag stays if it is in a fenced',
    'block, a JSON string, quotes or the midst of a sentence.',
    '- JSON may be the whole answer or a fenced block. An object or a list may also stand in prose. Two different',
    'values are refused, since either could be a draft.',
    '- An integer past 2^53 becomes text, so give a long id `type: string`.',
    '',
    "A failure has the provider's reason, and one of these types:",
    '',
    '- `invalid_output`, retried with feedback: the reply is cut off, refused or empty, ends inside its reasoning,',
    'or misses the schema.',
    '- `rate_limit`, retried after `Retry-After`: 429.',
    '- `connection_error`, likewise: 5xx, 408, 409, a network fault, an unreadable body or a reply that broke off.',
    '- `denied`, never retried: no key, 401, 403, or no credit (402, `insufficient_quota` and the like).',
    '- `limit`, never retried: the prompt is too long.',
    '- `invalid_args`, never retried: an unknown model, or any other refusal.',
    '',
    'An error inside a stream has the type of the status that it stands for. The judge and the planner make up to',
    'three calls when the provider is busy or down, or a reply breaks off.',
    '',
    "An agent's model sees the tool `a.b` as `a__b`. Other characters that providers refuse become `_`, a name is",
    "cut to 64, and one that could be confused gets a suffix. The answer's `schema` is given only in words, since a",
    'server that enforces one leaves no way to call a tool. No call is made from a reply that is not whole, or',
    "holds more than 128. A model's reasoning goes back to it with its signatures, and never to another model.",
    'Anthropic binds reasoning to all that came before, so earlier reasoning is left out once a tool has changed or',
    'a result was dropped.',
  ),
};
