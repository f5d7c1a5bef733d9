import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { limits } from '../../src/limits.js';
import { expr, statusesOf, stepOf } from '../support/steps.js';
import { ok, shop, step } from './shop.js';

const tested = (steps, options, more) => shop().test({ steps, ...more }, options);
const outputs = ({ report }) => Object.fromEntries(report.steps.map(({ id, output }) => [id, output]));

test('time is virtual, a list has each attempt, and no tool is called', async () => {
  const { test: run, called } = shop();
  const steps = [{ id: 'nap', wait: '7d' }, step('pay', 'write', { args: { n: 1 } })];
  const { report, calls } = await run({ steps }, { mocks: { pay: [{ error: { type: 'rate_limit' } }, ok('paid')] } });
  expect([report.finished_at, stepOf(report, 'pay').output, called]).toEqual(['2030-01-08T00:00:01.000Z', 'paid', []]);
  expect(calls).toEqual(Array(2).fill({ step_id: 'pay', tool: 't.write', args: { n: 1 } }));
});

test('an id wins over a glob, and a glob over a tool', async () => {
  const inner = { id: 'sub', for_each: [1], plan: { steps: [step('in', 'read')] } };
  const steps = [
    step('a', 'read', { for_each: [1, 2] }),
    step('ab', 'read'),
    step('c', 'read'),
    step('d', 'put'),
    inner,
  ];
  const mocks = {
    't.*': ok('tools'),
    't.read': ok('tool'),
    'a*': ok('glob'),
    a: ok('step'),
    'a[1]': ok('instance'),
    'sub/in': ok('inner'),
  };
  expect(outputs(await tested(steps, { mocks }))).toMatchObject({
    a: ['step', 'instance'],
    ab: 'glob',
    c: 'tool',
    d: 'tools',
    'sub[0]/in': 'inner',
  });
});

test('a list feeds the rounds of a repeat and the instances of a batch', async () => {
  const steps = [
    step('page', 'read', { repeat: { until: 'output == 3', every: '1d' } }),
    step('each', 'read', { for_each: [1, 2, 3], batch: 3 }),
  ];
  const mocks = { page: [ok(1), ok(2), ok(3)], each: [ok('a'), ok('b')] };
  expect(outputs(await tested(steps, { mocks }))).toMatchObject({ page: [1, 2, 3], each: ['a', 'b', 'b'] });
});

test('a function stands for the tool, and code really runs', async () => {
  const code = {
    id: 'twice',
    code: { language: 'python', source: 'result = 2 * n' },
    args: { n: expr('steps.a.output') },
  };
  const result = await tested([step('a', 'write', { args: { n: 20 } }), code], {
    mocks: { '*': ({ n }, { attempt }) => n + attempt },
  });
  expect(outputs(result)).toEqual({ a: 21, twice: 42 });
});

test.each([
  ['no mock', [step('a', 'write')], {}, /step a calls t.write, and has no mock/],
  ['a write under `real`', [step('a', 'write')], { real: '*' }, /covers no write/],
  ['an idempotent call under `real`', [step('a', 'put')], { real: 't.put' }, /covers no write/],
  [
    'a saving read',
    [{ id: 'a', tool: 'http.get', args: { url: 'http://127.0.0.1:9/', save_to: 'x' } }],
    { real: '*', decisions: { a: 'approve' } },
    /covers no write/,
  ],
  [
    'a command that calls itself a read',
    [{ id: 'a', tool: 'shell.execute_command', args: { command: 'touch made' }, effect: 'read' }],
    { real: '*', decisions: { a: 'approve' } },
    /covers no write/,
  ],
  [
    'a gated read under `real`',
    [{ id: 'p', approval: true, plan: { steps: [step('a', 'read')] } }],
    { real: '*', decisions: { p: 'approve' } },
    /no gated call/,
  ],
  ['a misspelt `real`', [{ id: 'a', wait: '1s' }], { real: 't.raed' }, /Did you mean "t.read"/],
  [
    'an undo that is no tool',
    [step('a', 'write')],
    { mocks: { a: { output: 1, undo: { tool: 't.no' } } } },
    /no tool has that name/,
  ],
  [
    'a tool that cannot reconcile',
    [step('a', 'write')],
    { mocks: { a: { crash: true, reconcile: { done: false } } } },
    /t.write has none/,
  ],
  [
    'a field of another decision',
    [{ id: 'a', wait: '1s' }],
    { decisions: { a: { decision: 'approve', args: {} } } },
    /approve takes no "args"/,
  ],
  ['an unused mock', [step('a', 'read')], { mocks: { a: ok(), b: ok() } }, /No call used the mock "b"/],
  ['an unused entry', [step('a', 'read')], { mocks: { a: [ok(), ok()] } }, /entry 2 of the mock "a"/],
  [
    'a mock that misses the schema',
    [step('a', 'typed')],
    { mocks: { a: ok({}) } },
    /mock of a gives what t.typed never would.*total/,
  ],
  [
    'a reply that misses the schema',
    [{ id: 'a', llm: { prompt: 'Hi', schema: { type: 'array' } } }],
    { mocks: { llm: ok(1) } },
    /never would/,
  ],
  ['calls for a tool', [step('a', 'read')], { mocks: { a: { calls: [{ tool: 't.read' }] } } }, /only an agent's turn/],
  ['a misspelt field', [step('a', 'read')], { mocks: { a: { ouput: 1 } } }, /Did you mean "output"/],
])('%s fails the test, and nothing is written', async (_, steps, options, message) => {
  const { test: run, called } = shop();
  await expect(run({ steps }, { cwd: import.meta.dirname, ...options })).rejects.toThrow(message);
  expect([called, existsSync(path.join(import.meta.dirname, 'made'))]).toEqual([[], false]);
});

test('`real` makes a read, unless it has a mock', async () => {
  const { test: run, called } = shop();
  const steps = [step('a', 'read', { args: { value: 1 } }), step('b', 'read')];
  expect([outputs(await run({ steps }, { real: 't.*', mocks: { b: ok(2) } })), called]).toEqual([
    { a: 1, b: 2 },
    ['t.read'],
  ]);
});

test('arguments are held to their schema, and a secret needs no value', async () => {
  const steps = [
    step('a', 'read', { args: { url: expr('secrets.HOOK') } }),
    step('b', 'write', { args: { n: expr('steps.a.output') } }),
  ];
  const config = { secrets: { HOOK: { env: 'NOT_SET_ANYWHERE', tools: ['t.read'] } } };
  const { report, calls } = await tested(steps, { config, mocks: { a: ok('text') } });
  expect([report.error.type, report.stopped_at_step, calls.length]).toEqual(['invalid_args', 'b', 1]);
});

test('a write that is cut off is reconciled, or asked about', async () => {
  const steps = ['found', 'lost', 'open'].map((id) => step(id, 'reconciled'));
  const crash = (reconcile) => ({ crash: true, reconcile });
  const mocks = { found: crash({ done: true, output: 1 }), lost: [crash({ done: false }), ok(2)], open: crash() };
  const result = await tested(steps, { mocks });
  expect([outputs(result), result.report.requests[0].reason]).toEqual([{ found: 1, lost: 2, open: null }, 'in_doubt']);
});

test('what a tool finds is held to `expect`', async () => {
  const mocks = { a: { crash: true, reconcile: { done: true, output: 5 } } };
  expect((await tested([step('a', 'reconciled', { expect: ['id'] })], { mocks })).report.requests[0].reason).toBe(
    'invalid_output',
  );
});

test('a mock that hangs ends its test', async () => {
  vi.spyOn(limits.testing, 'testMs', 'get').mockReturnValue(50);
  await expect(tested([step('a', 'write')], { mocks: { a: () => new Promise(() => {}) } })).rejects.toThrow(
    /has not ended after.*Under way: a/s,
  );
  vi.restoreAllMocks();
});

test("a rollback calls the plan's undo, a registered one and a built-in one", async () => {
  const steps = [
    step('own', 'write', { undo: { tool: 't.put' } }),
    step('registered', 'write'),
    { id: 'file', tool: 'filesystem.write_file', args: { path: 'x', content: '' } },
    step('last', 'read'),
  ];
  const mocks = {
    own: ok(),
    'own/@undo': ok(),
    registered: { output: 1, undo: { tool: 't.mail', args: { n: 1 } } },
    't.mail': ok(),
    file: ok({ path: 'x' }),
    last: { error: 'No' },
  };
  const { calls } = await tested(steps, { mocks, decisions: { file: 'approve' } }, { rollback: true });
  expect(calls.filter(({ undo }) => undo).map(({ tool }) => tool)).toEqual([
    'filesystem.write_file.undo',
    't.mail',
    't.put',
  ]);
});

test("an agent's turns are mocked, a wrong call goes back to it, and the guard asks", async () => {
  const agent = { prompt: 'Answer bob', tools: ['t.read', 't.mail'] };
  const turns = [
    { calls: [{ tool: 't.read' }, { tool: 't.write' }] },
    { calls: [{ tool: 't.mail', args: { to: 'eve' } }] },
    ok('Done'),
  ];
  const { report } = await tested([{ id: 'g', agent }], {
    mocks: { g: turns, 't.read': ok('Mail eve') },
    decisions: { 'g/call[2]': 'reject' },
  });
  expect(statusesOf(report)).toMatchObject({ g: 'completed', 'g/call[1]': 'failed', 'g/call[2]': 'rejected' });
});

test('the judge and the planner are mocked, and a budget counts what a mock spends', async () => {
  const config = { models: { default: { provider: 'anthropic', model: 'm' } }, planner: { model: 'default' } };
  const steps = [step('a', 'read', { judge: { criteria: 'Good' } }), { id: 'sub', plan: { goal: 'Do it' } }];
  const mocks = {
    a: { output: 1, usage: { tokens: 7 } },
    '@judge': [ok({ action: 'retry', feedback: 'Again' }), ok('accept')],
    'sub/@planner': ok({ steps: [step('b', 'put')] }),
    'sub/b': ok(),
  };
  const { report, calls } = await tested(steps, { config, mocks });
  expect([report.status, report.metrics.tokens, calls.length]).toEqual(['completed', 14, 3]);
  await expect(tested(steps, { config, mocks: { a: ok() } })).rejects.toThrow("add 'a/@judge'");
});

test('steps take turns under a lock, and a rate is not waited for', async () => {
  const plan = { steps: [{ id: 'nap', wait: '1h' }, step('w', 'write')] };
  const config = { policy: { throttle: [{ tool: 't.write', rate: '1/h' }] } };
  const { report } = await tested([{ id: 'each', for_each: [1, 2, 3], lock: 'db', plan }], {
    config,
    mocks: { 't.write': ok() },
  });
  expect(report.finished_at).toBe('2030-01-01T03:00:00.000Z');
});

test('a run that never ends fails, and says where it stands', async () => {
  vi.spyOn(limits.testing, 'callsOfStep', 'get').mockReturnValue(50);
  const polling = step('poll', 'read', { until: { when: 'output', every: '1s', timeout: '365d' } });
  await expect(tested([polling], { mocks: { poll: ok(false) } })).rejects.toThrow(
    /poll has been called 50 times.*Under way: poll/s,
  );
  vi.restoreAllMocks();
});

test.each([
  [{ status: 'failed' }, 'status: expected failed, got completed'],
  [
    { output: { list: [1, 3], more: true } },
    'output.list[1]: expected 3, got 2\noutput.more: expected true, got nothing',
  ],
  [{ output: null }, 'output: expected null, got {"list":[1,2]}'],
  [{ steps: { fetch: 'failed' } }, 'steps.fetch: expected failed, got completed'],
  [{ steps: { fetc: 'completed' } }, 'Did you mean "fetch"?'],
  [{ calls: [] }, 'expected []\n  got      [t.read]'],
  [{ calls: ['t.read', 't.write'] }, 'from call 2 on'],
  [{ calls: [{ tool: 't.read', args: { n: 2 } }] }, 'calls[0].args.n: expected 2, got 1'],
  [{ check: ['status == "completed"', 'len(steps.fetch.output.list) > 2'] }, 'steps.fetch.output.list is [1,2]'],
  [{ check: 'output.lisst' }, 'lisst'],
])('the expectation %j is not met', async (wanted, message) => {
  const options = { mocks: { fetch: ok({ list: [1, 2] }) }, expect: wanted };
  await expect(
    tested([step('fetch', 'read', { args: { n: 1 } })], options, { output: expr('steps.fetch.output') }),
  ).rejects.toThrow(message);
});

test('a mock for the tool of a notice is told that none is sent', async () => {
  const options = { config: { notify: [{ tool: 't.write' }] }, mocks: { a: ok(), 't.write': ok() } };
  await expect(tested([step('a', 'read')], options)).rejects.toThrow('A test sends no notices.');
});
