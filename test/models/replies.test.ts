import { describe, expect, test } from 'vitest';
import { callWithUsage } from '../../src/calls/call.js';
import { callJudge } from '../../src/calls/judge.js';
import { callPlanner } from '../../src/calls/planner.js';
import { writePlan } from '../../src/calls/write-plan.js';
import { estimateTokens } from '../../src/models/context.js';
import { withoutReasoning } from '../../src/models/reasoning.js';
import { readReply } from '../../src/models/reply.js';
import { emptyContext } from '../../src/protocol.js';
import { resourcesWith } from '../activities/resources.js';
import { judgment, useModels } from '../support/models.js';

const models = useModels();
const schema = { type: 'object', properties: { colour: { type: 'string' } }, required: ['colour'] };
const [draft, final] = ['{"colour": "blue"}', '{"colour": "green"}'];
const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;
const read = (text, against) => readReply({ text, ending: { kind: 'whole' } }, against);
const options = {
  signal: new AbortController().signal,
  log() {},
  key: 'k',
  conversation: 'replies',
  timeoutMs: 60_000,
};
const catalogWith = async (entry) =>
  (await resourcesWith({ models: { default: entry }, planner: { model: 'default' } })).catalog;

async function ask(entry, reply, args = {}) {
  models.script(reply);
  const call = { tool: 'llm', args: { prompt: 'Pick', ...args }, idempotencyKey: 'k', attempt: 1, timeoutMs: 60_000 };
  return callWithUsage(await catalogWith(entry), call, options);
}

describe('reasoning', () => {
  test.each([
    '<think>Blue?</think>\n\nGreen',
    '\n<think>\n\n</think>\n\nGreen',
    'Blue? No.\n</think>\n\nGreen',
    'Blue? No.</think>Green',
    'Blue? No. </think> Green',
    `Perhaps\n${fenced(draft)}\nNo.\n</think>\nGreen`,
    `${fenced(draft)}</think>Green`,
    '<think>Blue?</think><think>Red?</think>Green',
    '<think>Blue?</think>Red?</think>Green',
    '<think>I end with `</think>`, then answer.</think>Green',
    '<think>```\nBlue?</think>Green',
    'Green<think>Or blue?</think>',
  ])('is left out of %j', (text) => {
    expect(withoutReasoning(text)).toEqual({ answer: 'Green', unfinished: false });
  });

  test.each([
    '  Green\n',
    'Strip all between `<think>` and `</think>`.',
    'Models put it in <think>…</think> tags.',
    'The tag </think> ends it.',
    'Like so:\n```\n<think>\nHm.\n</think>\n```',
    '"a.</think>b"',
    'Here: {"sample": "Hi. <think>Hm.</think> Yes"}',
  ])('is not found in %j', (text) => {
    expect(withoutReasoning(text).answer).toBe(text);
  });
});

describe('JSON', () => {
  test.each([
    `<think>${fenced(draft)}</think>${final}`,
    `${draft} No.</think>\nHere it is: ${final}. Anything else?`,
    `As [1] says of {this}, it is ${final}`,
    `${final}\nSo: ${final}`,
    `${fenced(final)}\nIt has no {"shade": 1}.`,
    `\`\`\`sh\nls\n\`\`\`\n${fenced(final)}`,
  ])('is read from %j', (text) => {
    expect(read(text, schema)).toEqual({ colour: 'green' });
  });

  test.each([
    [`${draft} or rather ${final}`, /several/],
    [`${fenced(draft)}\nNo: ${final}`, /several/],
    [`${draft} or rather {"color": "green"}`, /several/],
    [`${draft} or rather {"colour": "gre`, /several/],
    [`Here: {"options": [${draft}`, /one JSON value/],
    [`Here: [${draft}]`, /one JSON value/],
    [`<think>${fenced(draft)}`, /inside its reasoning/],
    [`<think>${draft}</think>`, /empty/],
  ])('is not guessed from %j', (text, message) => {
    expect(() => read(text, schema)).toThrow(message);
  });

  test('may be a list, with brackets in its text', () => {
    expect(read('They are ["a]", "\\"["].', { type: 'array' })).toEqual(['a]', '"[']);
  });

  test('keeps the digits of a long integer, or refuses it', () => {
    const text = 'The 5" one: {"id": 1234567890123456789, "n": 12}';
    expect(read(text, {})).toEqual({ id: '1234567890123456789', n: 12 });
    expect(() => read(text, { properties: { id: { type: 'integer' } } })).toThrow(/misses the schema.*past 2\^53/);
  });
});

describe.each(['anthropic', 'openai', 'openai-compatible'])('%s', (provider) => {
  const answer = (reply, args, fields) => ask(models.entry(provider, fields), reply, args);

  test('gives no reasoning as output, even of a failed attempt', async () => {
    expect((await answer('<think>Blue?</think>Green')).outcome.output).toBe('Green');
    for (const reply of ['<think>Blue?', { text: '<think>Blue?', end: 'cut' }])
      expect((await answer(reply)).outcome).toMatchObject({ kind: 'unusable', output: '' });
  });

  test.each(['error', 'abort', 'pause_turn', null])('a reply that ends with %j is not whole', async (reason) => {
    for (const plain of [false, true]) {
      expect(await answer({ text: final, reason, plain }, { schema })).toMatchObject({
        outcome: { kind: 'threw', error: { type: 'connection_error' } },
        usage: { tokens: 120 },
      });
    }
  });

  test.each([
    [429, { message: 'You exceeded your current quota', type: 'insufficient_quota' }, 'denied'],
    [
      429,
      { message: 'Over', type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } },
      'denied',
    ],
    [400, { message: 'Your credit balance is too low', type: 'invalid_request_error' }, 'denied'],
    [400, { message: 'You have reached your specified API usage limits', type: 'invalid_request_error' }, 'denied'],
    [402, { message: 'Insufficient credits', code: 402 }, 'denied'],
    [200, { message: 'Insufficient credits', code: 402 }, 'denied'],
    [200, { message: 'Upstream is down', code: 502 }, 'connection_error'],
    [429, { message: 'You exceeded your current quota', status: 'RESOURCE_EXHAUSTED' }, 'rate_limit'],
  ])('%i with %j is %s', async (status, error, type) => {
    const { outcome } = await answer({ status, raw: JSON.stringify({ type: 'error', error }) });
    expect(outcome.error).toEqual({ type, message: expect.stringContaining(error.message) });
  });

  test('is sent no prompt that would not fit', async () => {
    const [fields, words] = [{ context_tokens: 500 }, 'word '.repeat(300)];
    expect((await answer('Green', { prompt: words }, fields)).outcome.output).toBe('Green');
    const { outcome } = await answer('Green', { prompt: words, system: words }, fields);
    expect(outcome.error).toEqual({ type: 'limit', message: expect.stringContaining('models.default.context_tokens') });
    expect(models.requests).toEqual([]);
  });

  test('a reply that filled the context is refused, and counted', async () => {
    const reply = { text: 'Green', usage: { input_tokens: 499, prompt_tokens: 499 } };
    expect(await answer(reply, {}, { context_tokens: 500 })).toMatchObject({
      outcome: { error: { type: 'limit' } },
      usage: { tokens: 519 },
    });
  });
});

describe.each(['openai', 'openai-compatible'])('Chat Completions from %s', (provider) => {
  test.each(['eos', 'eos_token'])('may end with %s', async (reason) => {
    expect((await ask(models.entry(provider), { text: 'Green', reason })).outcome.output).toBe('Green');
  });

  test('an error beside the text is told', async () => {
    const reply = { text: 'Gre', choice: { error: { code: 502, message: 'Upstream left' } } };
    const error = { type: 'connection_error', message: expect.stringContaining('Upstream left') };
    for (const plain of [false, true])
      expect((await ask(models.entry(provider), { ...reply, plain })).outcome).toEqual({ kind: 'threw', error });
  });

  test.each([
    [500, { tokens: 500, costUsd: 0.021 }],
    [0, { tokens: 120, costUsd: 0.002 }],
  ])('a total of %i tokens is the floor', async (total_tokens, usage) => {
    for (const plain of [false, true]) {
      const reply = { text: 'Green', usage: { total_tokens }, plain };
      expect((await ask(models.entry(provider), reply)).usage).toMatchObject({ ...usage, inputTokens: 100 });
    }
  });
});

test('each digit, and each Chinese character, is estimated as a token', () => {
  expect(['1234567890', '十个汉字十个汉字十个'].map(estimateTokens)).toEqual([10, 10]);
});

test('a prompt that is null is refused', async () => {
  const { outcome } = await ask(models.entry(), 'Green', { prompt: null });
  expect([outcome.error, models.requests]).toEqual([{ type: 'invalid_args', message: 'args.prompt: it is null.' }, []]);
});

test('the judge asks again after a broken reply, counts both, and ignores a draft', async () => {
  models.script(
    { text: judgment('accept'), reason: 'error' },
    `<think>${fenced(judgment('accept'))}</think>So: ${judgment('fail')}`,
  );
  const question = { step: null, goal: null, criteria: 'Good', output: 'Text', error: null };
  expect(await callJudge(await catalogWith(models.entry()), question, options)).toMatchObject({
    judgment: { action: 'fail' },
    usage: { tokens: 240 },
  });
});

describe('the planner', () => {
  const plan = (id) => `{"steps": [{"id": "${id}", "llm": {"prompt": "Hi"}}]}`;
  async function answerTo(...replies) {
    models.script(...replies);
    const context = { ...emptyContext('plan', 1), goal: 'Greet' };
    return callPlanner(await catalogWith(models.entry()), { model: 'default' }, context, options);
  }

  test.each([
    `<think>${fenced(plan('draft'))}</think>${plan('a')}`,
    `${plan('draft')}\n</think>\nHere is the plan: ${plan('a')}`,
    `1. I greet.\n2. That is all.\n\n${plan('a')}`,
    `<think>Hm.</think>\nsteps:\n  - id: a\n    plan: ${plan('inner')}`,
  ])('finds the plan in %j', async (reply) => {
    expect((await answerTo(reply)).answer).toMatchObject({ steps: [{ id: 'a' }] });
  });

  test('repairs an answer with two plans', async () => {
    models.script(`${fenced(plan('draft'))}\nOr: ${plan('other')}`, plan('a'));
    expect(await writePlan(await catalogWith(models.entry()), 'Greet', options)).toHaveProperty('plan');
    expect(models.requests).toHaveLength(2);
  });

  test('keeps the digits of a long integer', async () => {
    const { answer } = await answerTo('{"steps": [], "output": 1234567890123456789}');
    expect(answer.output).toBe('1234567890123456789');
  });

  test('counts broken replies, though it gives up', async () => {
    expect(await answerTo({ text: plan('a'), reason: 'error' })).toMatchObject({
      answer: { give_up: expect.stringContaining('not known to be whole') },
      usage: { tokens: 360 },
    });
  });
});
