import { describe, expect, test, vi } from 'vitest';
import { apiKey, useModels } from '../../support/models.js';
import { asker, providers, tool } from './asking.js';

const models = useModels();
const find = (args = { id: 'a' }, id = undefined) => ['shop__find', args, id];
const schema = { type: 'object', properties: { score: { type: 'integer' } }, required: ['score'] };
const sent = (at = -1) => models.requests.at(at).body;

describe.each(providers.flatMap((provider) => [true, false].map((stream) => [provider, stream])))(
  '%s, stream: %j',
  (provider, stream) => {
    const agent = (options) => asker({ models: { default: models.entry(provider, { stream }) } }, options);

    test('calls tools, hears their results on another worker, and answers', async () => {
      models.script({ text: 'Looking.', calls: [find({ id: 'Zoë' }), find({ id: 'b', n: 2 })] }, 'Done');
      const { turn, segments } = await agent();
      const first = await turn(null, { system: 'Be brief', temperature: 0.5 });
      expect(first.output).toEqual({
        text: 'Looking.',
        calls: [{ id: 'Zoë' }, { id: 'b', n: 2 }].map((args) => ({ tool: 'shop.find', id: expect.any(String), args })),
        stored: expect.any(String),
      });
      expect(first.usage.tokens).toBe(120);
      expect(first.logged.reply).toBe(
        'Looking.\n[call of shop__find] {"id":"Zoë"}\n[call of shop__find] {"id":"b","n":2}\n',
      );
      expect([sent().temperature, JSON.stringify(sent().tools)]).toEqual([
        0.5,
        expect.stringContaining('Does shop.find'),
      ]);

      const [a, b] = first.output.calls;
      const results = [
        { id: b.id, content: 'Gone', failed: true },
        { id: a.id, content: 'Found' },
      ];
      const second = await (await agent({ segments })).turn(first, { results, prompt: 'News' });
      expect(second.output).toEqual({ answer: 'Done', stored: expect.any(String) });
      expect(models.requests[1].text).toBe('Be brief\n\nHelp\n\nLooking.\n\nFound\n\nGone\n\nNews');
      expect(JSON.stringify(sent()).includes('"is_error":true')).toBe(provider === 'anthropic');
      expect(second.logged.prompt).toBe(
        '[result of shop__find]\nFound\n\n[error of shop__find]\nGone\n\n[user]\nNews\n',
      );
    });

    test('a bad call gets a fault, and the conversation can go on', async () => {
      // In one body, Anthropic gives arguments as JSON.
      const broken = provider === 'anthropic' && !stream ? '"{"' : '{"id": ';
      const calls = [find(broken), find('[1]'), find({ n: 1 }), find(''), ['shop.find', { id: 'a' }], ['echo', {}]];
      models.script({ calls }, 'Sorry');
      const { turn } = await agent();
      const first = await turn();
      expect(first.output.calls.map(({ tool, args, fault }) => [tool, args, fault.type, fault.message])).toEqual([
        ['shop.find', {}, 'invalid_args', expect.stringContaining(`They were: ${broken}`)],
        ['shop.find', {}, 'invalid_args', expect.stringContaining('must be one JSON object')],
        ['shop.find', { n: 1 }, 'invalid_args', expect.stringContaining('"id"')],
        ['shop.find', {}, 'invalid_args', expect.stringContaining('"id"')],
        ['shop.find', { id: 'a' }, 'unknown_tool', expect.stringContaining('"shop__find"')],
        ['echo', {}, 'unknown_tool', expect.stringContaining('No tool is named "echo"')],
      ]);
      expect((await turn(first)).output.answer).toBe('Sorry');
    });

    test('no two calls have one id, and every provider takes each', async () => {
      const ids = ['same', 'same', '', 'functions.find:0', 'x'.repeat(41), ...(provider === 'anthropic' ? [] : [null])];
      const calls = ids.map((id) => find({ id: 'a' }, id));
      models.script({ calls }, { calls }, 'Done');
      const { turn } = await agent();
      const first = await turn();
      const second = await turn(first);
      const given = [...first.output.calls, ...second.output.calls].map(({ id }) => id);
      expect([given[0], new Set(given).size]).toEqual(['same', 2 * ids.length]);
      for (const id of given) expect(id).toMatch(/^[\w-]{1,40}$/);
      expect((await turn(second)).output.answer).toBe('Done');
    });

    test('a long integer keeps its digits', async () => {
      models.script({ calls: [find('{"id": 1234567890123456789}'), find('{"id": "a", "n": 1234567890123456789}')] });
      const [asText, asNumber] = (await (await agent()).turn()).output.calls;
      expect([asText.args, asText.fault]).toEqual([{ id: '1234567890123456789' }, undefined]);
      expect(asNumber.fault.message).toContain('past 2^53');
    });

    test.each([
      [{ calls: [find()], end: 'cut' }, 'invalid_output', /cut off/],
      [
        { calls: [find()], text: 'No.', reason: provider === 'anthropic' ? 'refusal' : 'content_filter' },
        'invalid_output',
        /refused/,
      ],
      [{ calls: [find()], reason: 'error' }, 'connection_error', /not known to be whole/],
      [{ calls: [] }, 'invalid_output', /holds none/],
      [{ text: ' ' }, 'invalid_output', /empty/],
      [{ calls: Array.from({ length: 129 }, () => find('')) }, 'invalid_output', /129 calls/],
    ])('bad reply %# gives no calls, and nothing is stored', async (reply, type, message) => {
      models.script(reply);
      const { turn, segments } = await agent();
      const { error, output, usage } = await turn();
      expect([error, output?.calls, usage.tokens, segments.size]).toEqual([
        { type, message: expect.stringMatching(message) },
        undefined,
        120,
        0,
      ]);
    });

    test.runIf(stream)('calls in a stream that breaks off are not given', async () => {
      models.script({ calls: [find(), find()], pieces: [{ calls: true }, { cut: 'end' }] });
      expect((await (await agent()).turn()).outcome).toMatchObject({
        kind: 'threw',
        error: { type: 'connection_error' },
      });
    });

    test.skipIf(provider === 'openai')('reasoning goes back as it came', async () => {
      const thinking = { reasoning: 'Let me see.', redacted: true, signature: 'c2ln', calls: [find()] };
      const wanted =
        provider === 'anthropic'
          ? /"thinking":"Let me see.","signature".*"redacted_thinking".*"tool_use"/
          : /"reasoning_content":"Let me see.".*"thought_signature":"c2ln"/;
      const demanding =
        (reply) =>
        ({ body }) => {
          const replies = body.messages.filter(({ role }) => role === 'assistant');
          return replies.every((each) => wanted.test(JSON.stringify(each)))
            ? reply
            : { status: 400, message: 'No reasoning' };
        };
      models.script(thinking, demanding(thinking), demanding('Done'));
      const { turn } = await agent();
      const first = await turn();
      expect([first.logged.reasoning, first.output.text]).toEqual(['Let me see.\n', undefined]);
      expect((await turn(await turn(first))).output.answer).toBe('Done');
    });

    test('a schema checks the answer, and does not bind the calls', async () => {
      models.script({ calls: [find()] }, '{"score": "high"}', 'It is {"score": 4}');
      const { turn } = await asker({
        models: { default: models.entry(provider, { stream, structured_output: true }) },
      });
      const first = await turn(null, { schema });
      const { outcome } = await turn(first, { schema });
      expect(outcome).toMatchObject({ kind: 'unusable', output: { score: 'high' } });
      const third = await turn(first, { schema, last_answer: outcome.output }, { feedback: outcome.error.message });
      expect(third.output.answer).toEqual({ score: 4 });
      const { text, body } = models.requests[2];
      expect(text.split(JSON.stringify(schema))).toHaveLength(2);
      expect(text).toMatch(/Result 0\n\n\{"score":"high"\}\n\nAn earlier reply[^]*misses the schema/);
      expect([body.response_format, body.output_config, body.tools.length]).toEqual([undefined, undefined, 1]);
    });
  },
);

describe('with any provider', () => {
  const agent = (options, config = {}) => asker({ models: { default: models.entry() }, ...config }, options);
  const names = () => sent().tools.map((each) => each.function.name);
  const plan = (name, inputs = null) => ({ name, description: `Runs ${name}`, inputs });

  test('calls count though the reply ends with `stop`', async () => {
    models.script({ text: '<think>Hm.</think>', calls: [find()], reason: 'stop' });
    const { output } = await (await agent()).turn();
    expect([output.calls.length, output.text]).toEqual([1, undefined]);
  });

  test('a prompt may follow an answer, and the schema may change', async () => {
    models.script('First', '{"score": 1}', 'Third');
    const { turn } = await agent();
    const second = await turn(await turn(), { prompt: 'Again', schema });
    const third = await turn(second, { prompt: 'Once more' });
    expect([second.output.answer, third.output.answer]).toEqual([{ score: 1 }, 'Third']);
    expect(models.requests[2].text).toMatch(/^Help\n\nFirst\n\nAgain[^]*"score"[^]*Once more\n\n.*no longer/);
  });

  test('a turn that adds nothing, or answers no call, is refused unsent', async () => {
    models.script('First');
    const { turn } = await agent();
    const first = await turn();
    for (const args of [{}, { results: [{ id: 'stray', content: 'x' }] }])
      expect((await turn(first, args)).error.type).toBe('invalid_args');
    expect(models.requests).toHaveLength(1);
  });

  test('each name fits, maps back, and stays when the offer changes', async () => {
    const tools = ['a.b', 'a__b', 'c__d', '9.lives', `${'x'.repeat(70)}.one`, `${'x'.repeat(70)}.two`];
    const plans = ['a.b', 'fulfil', 'team/ship it'].map((name) => plan(name));
    const { turn } = await agent({ tools: tools.map((name) => tool(name)) });
    models.script(() => ({ calls: names().map((name) => [name, {}]) }));
    const { output } = await turn(null, { tools, plans });
    expect(output.calls.map(({ tool, plan }) => tool ?? [plan])).toEqual([
      ...tools,
      ...plans.map(({ name }) => [name]),
    ]);
    const all = names();
    expect([all[0], all[2], all[7]]).toEqual(['a__b', 'c__d', 'fulfil']);
    await turn(null, { tools: ['a__b'], plans: [plans[0]] });
    expect(names()).toEqual([all[1], all[6]]);
  });

  test('a tool that the worker lacks or denies is not offered', async () => {
    models.script({ calls: [find()] });
    const { turn } = await agent({}, { policy: { deny: ['shop.*'] } });
    const { output } = await turn(null, { tools: ['shop.find', 'shop.lost', 'echo'] });
    expect([names(), output.calls[0].fault.type]).toEqual([['echo'], 'unknown_tool']);
  });

  test('what providers refuse at the top of a schema is said in words, and still checked', async () => {
    const input = { anyOf: [{ required: ['a'] }, { required: ['b'] }] };
    models.script({
      calls: [
        ['either', { b: 1 }],
        ['either', {}],
      ],
    });
    const { output } = await (await agent({ tools: [tool('either', { input })] })).turn(null, { tools: ['either'] });
    expect(output.calls.map(({ fault }) => fault?.type)).toEqual([undefined, 'invalid_args']);
    expect(sent().tools[0].function.description).toContain(JSON.stringify(input));
  });

  test("a plan's inputs are its schema", async () => {
    const declared = [
      { name: 'order', type: 'string', untrusted: true },
      { name: 'sizes', default: [], items: { $ref: '#/$defs/size' }, $defs: { size: { enum: ['S'] } } },
    ];
    const plans = [plan('mapped', { order: null, rush: false }), plan('listed', declared)];
    const given = [{ order: 'a', sizes: ['S'] }, { order: 1 }, { order: 'a', sizes: ['XL'] }, { order: 'a', other: 1 }];
    models.script({ calls: given.map((args) => ['listed', args]) });
    const { output } = await (await agent()).turn(null, { tools: [], plans });
    expect(output.calls.map(({ fault }) => fault?.type)).toEqual([undefined, ...Array(3).fill('invalid_args')]);
    const [mapped, listed] = sent().tools.map((each) => each.function.parameters);
    const shape = { type: 'object', required: ['order'], additionalProperties: false };
    expect(mapped).toEqual({ ...shape, properties: { order: {}, rush: { default: false } } });
    expect([listed.required, listed.properties.order]).toEqual([['order'], { type: 'string' }]);
  });

  test('no id holds a short secret, which would be masked', async () => {
    vi.stubEnv('STAND_IN_KEY', '7');
    models.script({ calls: [find({ id: 'a' }, 'call_7')] }, 'Done');
    const { turn } = await agent();
    expect((await turn(await turn())).output).toEqual({ answer: 'Done', stored: expect.stringMatching(/^\w{64}$/) });
  });

  test('no secret is stored', async () => {
    models.script({ text: `It is ${apiKey}`, reasoning: apiKey, calls: [find({ id: apiKey }), [apiKey]] });
    const { turn, segments } = await agent();
    await turn(null, { prompt: `Use ${apiKey}` });
    const [stored] = segments.values();
    expect(stored).toContain('It is [secret STAND_IN_KEY]');
    expect(stored).not.toContain(apiKey);
  });
});
