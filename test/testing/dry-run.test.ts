import { expect, test, vi } from 'vitest';
import { limits } from '../../src/limits.js';
import { dryRun } from '../../src/testing/dry-run.js';
import { Author } from '../simulator/plans.js';
import { Random } from '../simulator/random.js';
import { tools as facts } from '../simulator/tools.js';
import { Worker } from '../simulator/worker.js';
import { useModels } from '../support/models.js';
import { expr } from '../support/steps.js';
import { shop, step } from './shop.js';

const models = useModels();
const out = (id) => expr(`steps.${id}.output`);

async function dry(steps, { config, ...more } = {}) {
  const { catalog, called } = shop();
  const found = await dryRun(await catalog(config), { steps, ...more }, {});
  return { ...found, listed: found.calls.map(({ step_id }) => step_id), called };
}

test('reads are made, and writes are listed with their arguments and gates', async () => {
  const steps = [
    step('a', 'read', { args: { value: [1, 2] } }),
    step('b', 'write', { for_each: out('a'), args: { n: expr('item') } }),
    step('c', 'read', { approval: true }),
    step('d', 'put', { when: 'steps.b.status == "completed"' }),
    step('no', 'write', { when: 'len(steps.a.output) > 2' }),
  ];
  const config = { policy: { approve: [{ tool: 't.write', when: 'args.n > 1' }] } };
  expect(await dry(steps, { config, output: out('b') })).toMatchObject({
    calls: [
      { step_id: 'b[0]', tool: 't.write', args: { n: 1 }, gated: false },
      { step_id: 'b[1]', args: { n: 2 }, gated: true },
      { step_id: 'c', tool: 't.read', gated: true },
      { step_id: 'd', gated: false },
    ],
    gates: { 'b[1]': ['policy'], c: ['plan'] },
    unknown: [],
    stopped: null,
    called: ['t.read'],
  });
});

test.each([
  ['its arguments', step('x', 'read', { args: { value: out('w') } })],
  ['a default', step('x', 'write', { args: { to: expr("coalesce(steps.w.output, 'nobody')") } })],
  ['a comparison with None', step('x', 'write', { when: 'steps.w.output == None' })],
  ['its truth', step('x', 'write', { when: 'not steps.w.output' })],
  ['its list', step('x', 'write', { for_each: out('w') })],
  ['its gate', step('x', 'write', { approval: { when: 'steps.w.output.big' } })],
  ['the whole step', step('x', 'write', { args: { to: expr('steps.w') } })],
  ['its lock', step('x', 'write', { lock: out('w') })],
  [
    "a sub-plan's input",
    { id: 'x', args: { a: out('w') }, plan: { inputs: { a: null }, steps: [step('y', 'write')] } },
  ],
  ['a task', { id: 'x', task: 'Count' }],
  ['an event', { id: 'x', receive: 'go' }],
])('a step is unknown by %s, and so is one that reads it', async (_, unknown) => {
  const steps = [
    step('w', 'write', { expect: ['id'] }),
    unknown,
    step('z', 'read', { args: { value: out('x') } }),
    step('last', 'write'),
  ];
  expect(await dry(steps, { rollback: true })).toMatchObject({
    listed: ['w', 'last'],
    unknown: ['x', 'z'],
    stopped: null,
    called: [],
  });
});

test('nothing is made inside a gated sub-plan, and a batch makes only its calls that pass', async () => {
  const gated = { id: 'p', approval: true, plan: { steps: [step('r', 'read')], output: out('r') } };
  const batch = step('each', 'read', { for_each: [1, 2], batch: 2, approval: { when: 'item == 2' } });
  expect(await dry([gated, batch])).toMatchObject({
    listed: ['p/r', 'each[1]'],
    gates: { 'p/r': ['plan'] },
    called: ['t.read'],
  });
});

test('a poll looks once, and rounds go on until one needs an output', async () => {
  const steps = [
    step('poll', 'read', { until: { when: 'output', every: '1ms' } }),
    step('counted', 'write', { repeat: { until: 'index == 1' } }),
    step('paged', 'write', { repeat: { until: 'output.last' } }),
  ];
  expect(await dry(steps)).toMatchObject({
    listed: ['counted[0]', 'counted[1]', 'paged[0]'],
    unknown: ['poll', 'paged'],
    called: ['t.read'],
  });
});

test('a read that fails stops it, unless a write before it was left out', async () => {
  const failing = step('r', 'read', { args: { fail: true } });
  expect((await dry([failing])).stopped).toEqual({ status: 'failed', step_id: 'r', message: 'It broke.' });
  expect(await dry([step('w', 'write'), failing, step('z', 'write')])).toMatchObject({
    listed: ['w', 'z'],
    unknown: ['r'],
    failed_reads: [{ step_id: 'r', message: 'It broke.' }],
    stopped: null,
  });
});

test("a write's wrong arguments stop it, and the undos are listed or unknown", async () => {
  const steps = [
    step('text', 'read', { args: { value: 'abc' } }),
    step('a', 'write', { approval: true, undo: { tool: 't.put' } }),
    step('b', 'write', { undo: { tool: 't.put', args: { n: expr('output.id') } } }),
    step('wrong', 'write', { args: { n: out('text') } }),
  ];
  expect(await dry(steps, { rollback: true })).toMatchObject({
    calls: [{ gated: true }, { step_id: 'b' }, { step_id: 'a', tool: 't.put', undo: true, gated: false }],
    unknown: ['b/@undo'],
    stopped: { status: 'failed', step_id: 'wrong' },
  });
});

test('what needs a step that may be skipped is unknown', async () => {
  const steps = [
    step('w', 'write'),
    step('big', 'write', { when: 'steps.w.output.big' }),
    step('after', 'write', { needs: 'big' }),
  ];
  expect(await dry(steps)).toMatchObject({ listed: ['w'], unknown: ['big', 'after'] });
});

test('no planner is told of a call that was left out', async () => {
  const config = { planner: { tool: 't.read' } };
  const failing = step('bad', 'write', { args: { n: expr('1 / 0') } });
  expect(await dry([step('w', 'write'), failing], { config, on_failure: 'replan' })).toMatchObject({
    stopped: { status: 'needs_replan' },
    called: [],
  });
  expect(await dry([step('w', 'write')], { config, goal: 'More', rolling: {} })).toMatchObject({
    unknown: ['@planner'],
    called: [],
  });
});

test('an agent is asked until it chooses a write, and its cost is shown', async () => {
  models.script({ calls: [['t__read', {}]] }, { calls: [['t__mail', { to: 'eve' }]] });
  const steps = [{ id: 'g', agent: { prompt: 'Help', tools: 't.*' } }, step('z', 'write', { args: { to: out('g') } })];
  expect(await dry(steps, { config: { models: { default: models.entry() } } })).toMatchObject({
    calls: [{ step_id: 'g/call[1]', args: { to: 'eve' }, gated: true }],
    gates: { 'g/call[1]': ['untrusted'] },
    unknown: ['g', 'g/turn[2]', 'z'],
    usage: { tokens: 240, cost_usd: 0.004 },
    called: ['t.read'],
  });
});

test("a planner's tool that is no read is not called", async () => {
  const found = await dry([{ id: 'p', plan: { goal: 'Do it' } }], { config: { planner: { tool: 't.write' } } });
  expect(found).toMatchObject({ stopped: { status: 'needs_replan' }, called: [] });
});

test("the simulator's plans come to an end, and only ungated reads are made", { timeout: 120_000 }, async () => {
  vi.spyOn(limits.testing, 'dryWaitMs', 'get').mockReturnValue(0);
  const base = await shop().catalog();
  const made = new Set();
  const standIn = (name) => {
    const run = (args) => (made.add(name), args.agent ? { answer: { n: 1 } } : { n: 2, list: [1] });
    const code = {
      parseArgs: async (args) => ({ ok: true, args }),
      outputProblem: async () => null,
      run: async (args) => run(args),
    };
    return [name, { name, inputSchema: {}, literal: [], ...facts[name], code }];
  };
  for (let seed = 1; seed <= 100; seed++) {
    const author = new Author(new Random(seed), true);
    const plan = author.plan();
    const catalog = {
      ...base,
      tools: new Map(Object.keys(facts).map(standIn)),
      actions: new Map(['llm', 'code'].map(standIn)),
      facts: (name) => facts[name] ?? base.facts(name),
      checkContext: new Worker(author).context,
    };
    const { stopped } = await dryRun(catalog, plan, {});
    expect(stopped?.status, `seed ${seed}: ${stopped?.message}`).not.toBe('running');
    expect(stopped?.message ?? '', `seed ${seed}`).not.toMatch(/dry run does not know/);
  }
  expect([...made].filter((name) => !/^(read\.|llm|code)/.test(name) || name === 'read.gated')).toEqual([]);
  expect(made).toContain('read.plain');
});
