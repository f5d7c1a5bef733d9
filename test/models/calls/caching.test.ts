import { expect, test } from 'vitest';
import { callPlanner } from '../../../src/calls/planner.js';
import { emptyContext } from '../../../src/protocol.js';
import { useModels } from '../../support/models.js';
import { asker } from './asking.js';

const models = useModels();
const calls = [['shop__find', { id: 'a' }]];
const words = (count) => 'word '.repeat(count);
const agent = (provider, fields) => asker({ models: { default: models.entry(provider, fields) } });

/** The text of each block that ends a cached part. */
function marked({ body }) {
  const blocks = [...(body.system ?? []), ...body.messages.flatMap(({ content }) => content)];
  return blocks.filter((block) => block.cache_control).map((block) => block.text ?? block.content);
}

test("Anthropic caches an agent's system prompt, the turn before and this one, and nothing of a plain call", async () => {
  models.script({ calls });
  const { turn, ask } = await agent('anthropic');
  await turn(await turn(await turn(null, { system: 'Be brief' })), { prompt: 'News' });
  await ask({ system: 'Be brief', prompt: 'Hi' });
  expect(models.requests.map(marked)).toEqual([
    ['Be brief', 'Help'],
    ['Be brief', 'Help', 'Result 0'],
    ['Be brief', 'Result 0', 'News'],
    [],
  ]);
});

test("Anthropic caches the planner's system prompt", async () => {
  models.script('{"steps": []}');
  const { catalog } = await asker({ models: { default: models.entry('anthropic') }, planner: { model: 'default' } });
  const options = { signal: new AbortController().signal, log() {}, key: 'k', conversation: 'c', timeoutMs: 60_000 };
  await callPlanner(catalog, catalog.config.planner, { ...emptyContext('plan', 1), goal: 'Greet' }, options);
  expect(marked(models.requests[0])).toEqual([models.requests[0].body.system[0].text]);
});

const ofAnthropic = { cache_read_input_tokens: 1000, cache_creation_input_tokens: 400 };
const ofChat = { prompt_tokens: 1500, total_tokens: 1520, prompt_tokens_details: { cached_tokens: 1000 } };
const price = { input: 10, output: 50, cached_input: 1 };

test.each([
  ['anthropic', { price }, 100 * 10 + 1000 + 400 * 12.5],
  ['anthropic', { price, options: { cacheControl: { type: 'ephemeral', ttl: '1h' } } }, 100 * 10 + 1000 + 400 * 20],
  ['anthropic', { price: { ...price, cache_write: 11 } }, 100 * 10 + 1000 + 400 * 11],
  ['openai', { price }, 500 * 10 + 1000],
  ['openai-compatible', { price }, 500 * 10 + 1000],
  ['openai', {}, 1500 * 10],
])('cached tokens of %s are priced by %j', async (provider, fields, forInput) => {
  models.script({ calls, usage: provider === 'anthropic' ? ofAnthropic : ofChat });
  for (const stream of [true, false]) {
    const { usage } = await (await agent(provider, { ...fields, stream })).turn();
    expect(usage).toMatchObject({
      tokens: 1520,
      inputTokens: 1500,
      costUsd: expect.closeTo((forInput + 20 * 50) / 1e6, 9),
    });
  }
});

test('near the bound the oldest results go in steps, with the reasoning that was bound to them', async () => {
  models.script({ reasoning: 'Hm', calls });
  const { turn } = await agent('anthropic', { context_tokens: 4000 });
  let last = await turn();
  for (let at = 0; at < 16; at++)
    last = await turn(last, { results: [{ id: last.output.calls[0].id, content: words(300) }] });
  const dropped = models.requests.map(({ text }) => text.split('left out').length - 1);
  expect(dropped.slice(0, 8)).toEqual(Array(8).fill(0));
  expect(new Set(dropped).size).toBeLessThanOrEqual(4);
  expect(models.requests[16].text).toMatch(/^Help(\n\n\[This result is left out[^\n]*){6,}(\n\n(word )+){4,}$/);
  expect([last.outcome.kind, last.logged.log]).toEqual(['returned', expect.stringContaining('oldest results')]);
});

test('reasoning is left out once the tools have changed, since Anthropic would refuse it', async () => {
  models.script({ reasoning: 'Hm', calls }, 'Done');
  const { turn } = await agent('anthropic');
  expect((await turn(await turn(), { tools: ['shop.find', 'echo'] })).output.answer).toBe('Done');
});

test('a new result goes only if it must, and what cannot be dropped fails as `limit`', async () => {
  models.script({ calls });
  const { turn } = await agent('openai', { context_tokens: 1000 });
  const answer = (last, count, args = {}) =>
    turn(last, { results: [{ id: last.output.calls[0].id, content: words(count) }], ...args });
  const second = await answer(await turn(), 150);
  await answer(second, 600);
  await answer(second, 2000);
  expect(models.requests.slice(2).map(({ text }) => text.split('left out').length - 1)).toEqual([1, 2]);
  expect((await answer(second, 1, { prompt: words(1000) })).error.type).toBe('limit');
  expect(models.requests).toHaveLength(4);
});
