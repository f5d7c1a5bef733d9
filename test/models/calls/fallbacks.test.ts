import { expect, test } from 'vitest';
import { askModel } from '../../../src/calls/ask-model.js';
import { resolveConfig } from '../../../src/config/index.js';
import { apiKey, useModels } from '../../support/models.js';
import { asker } from './asking.js';

const models = useModels();
const asked = () => models.requests.map(({ body }) => body.model);
const down = { status: 529, message: 'Overloaded' };
const busy = (seconds) => ({ status: 429, message: 'Busy', headers: { 'retry-after': seconds } });

const chain = () =>
  asker({
    models: {
      default: models.entry('anthropic', { model: 'first', fallback: ['spare', 'last'] }),
      spare: models.entry('openai-compatible', { model: 'spare', fallback: 'last', price: { input: 1, output: 5 } }),
      last: models.entry('openai', { model: 'last' }),
    },
  });

async function ask(...replies) {
  models.script(...replies);
  return (await chain()).ask({ prompt: 'Hi' });
}

test.each([down, busy('1'), 'drop', { pieces: [down] }])('after %j the next model answers', async (reply) => {
  const { output, usage, logged } = await ask(reply, 'Hello');
  expect([output, usage.model, asked()]).toEqual(['Hello', 'spare', ['first', 'spare']]);
  expect(logged).toMatchObject({
    prompt: 'Hi\n',
    reply: 'Hello\n',
    log: expect.stringContaining('back to the model "spare"'),
  });
});

test.each([
  [{ status: 400, message: 'Unknown parameter' }, 'invalid_args'],
  [{ status: 401, message: 'No' }, 'denied'],
  [{ text: '' }, 'invalid_output'],
])('after %j no other is asked', async (reply, type) => {
  expect([(await ask(reply, 'Hello')).error.type, asked()]).toEqual([type, ['first']]);
});

test('a reply that broke off is counted, set apart in the log, and shows no part of a key', async () => {
  const broken = { text: `It is ${apiKey.slice(0, 12)}`, reasoning: 'Hm', reason: 'error' };
  const { usage, logged } = await ask(broken, '<think>So.</think>Hello');
  expect(usage).toEqual({ model: 'spare', tokens: 240, inputTokens: 200, costUsd: expect.closeTo(0.0022, 9) });
  const mark = '[This broke off, and is not used. The model "spare" is asked.]';
  expect([logged.reply, logged.reasoning]).toEqual([
    `It is [secret STAND_IN_KEY]\n${mark}\nHello\n`,
    `Hm\n${mark}\nSo.\n`,
  ]);
});

test("when all fail, each was asked once, and the error has the first one's type and the shortest wait", async () => {
  const { error } = await ask(busy('9'), { status: 401, message: 'Wrong key' }, busy('3'));
  expect(asked()).toEqual(['first', 'spare', 'last']);
  expect(error).toEqual({
    type: 'rate_limit',
    retryAfterMs: 3000,
    message: expect.stringMatching(/Busy\n.*Wrong key.*\n.*Busy/),
  });
});

test('the judge and the planner fall back too', async () => {
  models.script(down, 'Hello');
  const options = { signal: new AbortController().signal, log() {}, key: 'k', timeoutMs: 60_000 };
  const { usage } = await askModel((await chain()).catalog, { prompt: 'Hi' }, options);
  expect([usage.model, asked()]).toEqual(['spare', ['first', 'spare']]);
});

test('a conversation moves between providers, and each gets back only its own reasoning', async () => {
  const calls = [['shop__find', { id: 'a' }, 'functions.find:0']];
  const ofSpare = { reasoning: 'Second thought', signature: 'c2ln', text: '<think>Third thought</think>', calls };
  models.script({ reasoning: 'First thought', redacted: true, calls }, down, ofSpare, 'Done');
  const { turn } = await chain();
  const { output, usage, logged } = await turn(await turn(await turn()));
  expect([output.answer, usage.model]).toEqual(['Done', 'default']);
  const thoughts = ({ body }) => JSON.stringify(body).match(/\w+ thought|redacted_thinking|c2ln/g);
  expect(models.requests.slice(2).map(thoughts)).toEqual([null, ['First thought', 'redacted_thinking']]);
  expect(logged.log ?? '').not.toContain('reasoning');
});

test.each([
  [{ a: ['bb'], b: [] }, /No model is named "bb"/],
  [{ a: ['a'] }, /leads back to "a"/],
  [{ a: ['b'], b: ['c'], c: ['a'] }, /"b" leads back to "a"/],
])('the fallbacks %j are refused', (given, message) => {
  const entries = Object.entries(given).map(([name, fallback]) => [name, models.entry('openai', { fallback })]);
  expect(() => resolveConfig({ models: Object.fromEntries(entries) }, '.')).toThrow(message);
});
