import { expect, test } from 'vitest';
import { recordTest } from '../../src/testing/record.js';
import { forTests, prepareTest, tryOut } from '../../src/testing/run-test.js';
import { testFileSchema } from '../../src/testing/schema.js';
import { expr } from '../support/steps.js';
import { ok, shop, step } from './shop.js';

const config = { models: { default: { provider: 'anthropic', model: 'm' } }, planner: { model: 'default' } };
const gated = (id, approval = true) => step(id, 'write', { approval, optional: true });

test.each([
  [
    'loops and inputs',
    {
      inputs: { n: 1 },
      steps: [step('a', 'read', { for_each: 'range(inputs.n)' })],
      output: expr('[run.id, steps.a.output]'),
    },
    { inputs: { n: 2 }, run: { id: 'mine' }, mocks: { a: [ok([1]), ok([2])] } },
  ],
  [
    'people',
    {
      steps: [
        gated('a'),
        gated('b'),
        gated('c'),
        gated('d', { timeout: '1h' }),
        { id: 'e', task: 'Count' },
        { id: 'f', receive: 'go' },
        gated('open'),
      ],
    },
    {
      mocks: { 't.write': ok() },
      decisions: {
        a: 'approve',
        b: { decision: 'modify', args: { n: 2 } },
        c: 'reject',
        d: 'expire',
        e: { decision: 'complete', output: 3 },
      },
      events: { go: [[1, 2]] },
    },
  ],
  [
    'a rollback',
    {
      rollback: true,
      steps: [step('a', 'write'), step('b', 'write', { undo: { tool: 't.put' } }), step('c', 'write')],
    },
    {
      mocks: {
        a: { output: 1, undo: { tool: 't.mail' } },
        b: ok(),
        c: { error: 'No' },
        't.put': { error: 'Stuck' },
        't.mail': ok(),
      },
      decisions: { b: 'fail' },
    },
  ],
  ['a doubt', { steps: [step('a', 'write')] }, { mocks: { a: { crash: true } } }],
  ['an abort', { steps: [gated('a')] }, { decisions: { a: 'abort' } }],
  [
    'models',
    {
      steps: [
        { id: 'g', agent: { prompt: 'Hi', tools: 't.read' }, judge: { criteria: 'Kind' } },
        { id: 'p', plan: { goal: 'More' } },
      ],
    },
    {
      mocks: {
        g: [{ calls: [{ tool: 't.read' }] }, ok('Hello')],
        't.read': ok(1),
        '@judge': ok('accept'),
        '@planner': ok({ steps: [step('x', 'read')] }),
      },
    },
  ],
])('a run with %s gives a test that passes', async (_, plan, given) => {
  const { catalog: load, called } = shop();
  const catalog = forTests(await load(config));
  const { run, report, halt } = await tryOut(prepareTest(catalog, plan, given));
  const { file, problems } = await recordTest(catalog, run);
  expect([halt, problems, called]).toEqual([undefined, [], []]);
  expect(testFileSchema.parse(file).tests[0].expect).toMatchObject({ status: report.status, output: report.output });
});
