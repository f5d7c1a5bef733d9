import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readSpending } from '../../src/calls/spending.js';
import { collect } from '../logs/lines.js';
import { useProject } from '../support/project.js';
import { expr, read, statusesOf, stepOf } from '../support/steps.js';

const nothing = { tokens: 0, inputTokens: 0, costUsd: 0 };

test.each([
  [{}, {}],
  [{ tokens: undefined, model: null }, {}],
  [
    { inputTokens: 3, outputTokens: 4, model: 'm' },
    { tokens: 7, inputTokens: 3, model: 'm' },
  ],
  [
    { input_tokens: 3, output_tokens: 4, cost_usd: 0.5, tokens: 1 },
    { tokens: 7, inputTokens: 3, costUsd: 0.5 },
  ],
  [
    { tokens: 10, outputTokens: 4 },
    { tokens: 10, inputTokens: 6 },
  ],
  [
    { tokens: 0.2, costUsd: 1, cost_usd: 2 },
    { tokens: 1, costUsd: 2 },
  ],
])('%j is read', (given, usage) => {
  expect(readSpending(given, String)).toEqual({ ...nothing, ...usage });
});

test.each([-1, NaN, Infinity, 1e308, '5', 5n])('%s is no amount, and the other fields still count', (tokens) => {
  const problem = expect.stringContaining('"tokens"');
  expect(readSpending({ tokens, costUsd: 2 }, String)).toEqual({ ...nothing, costUsd: 2, problem });
});

test('whatever else is given is a problem, and no text escapes the mask', () => {
  const mask = (text) => text.replace('hunter2', '[secret]');
  const throwing = {
    get tokens() {
      throw new Error('hunter2');
    },
  };
  expect(readSpending({ costUSD: 1 }, mask).problem).toContain('Did you mean "costUsd"?');
  expect(readSpending(5, mask).problem).toContain('takes an object');
  expect(readSpending(throwing, mask).problem).toBe('[secret]');
  expect(readSpending({ model: 'hunter2' }, mask).model).toBe('[secret]');
});

describe('in a run', () => {
  const project = useProject({
    config: { tools: [path.join(import.meta.dirname, 'spending-tools.mjs')], planner: { tool: 'paid.plan' } },
    tools: [
      { name: 'paid.here', effect: 'read', input: { type: 'object' }, run: ({ spend }, ctx) => ctx.spend(spend) },
    ],
  });
  const paid = (id, tool, spend, deed?, fields = {}) => ({
    id,
    tool: `paid.${tool}`,
    args: { spend, deed },
    ...fields,
  });
  const reportOf = async (plan) => (await project.client.start(plan)).result();

  test('spending counts whatever becomes of the attempt', async () => {
    const report = await reportOf({
      on_failure: 'continue',
      steps: [
        paid('here', 'here', { input_tokens: 1, output_tokens: 2, cost_usd: 0.5, model: 'mine' }),
        paid('flaky', 'read', { tokens: 10 }, 'flake', { retry: { attempts: 3, delay: '1ms' } }),
        paid('slow', 'read', { tokens: 100 }, 'hang', { timeout: '300ms', retry: 1 }),
        paid('lost', 'write', { tokens: 1000 }, 'lose'),
        paid('each', 'read', { tokens: expr('item') }, undefined, { for_each: Array(20).fill(10_000) }),
        paid('exit', 'read', { tokens: 1_000_000 }, 'exit', { retry: 1 }),
      ],
    });
    expect(report.metrics).toMatchObject({ tokens: 1_201_134, cost_usd: 0.5 });
    expect(stepOf(report, 'here').usage).toEqual({ model: 'mine', input_tokens: 1, output_tokens: 2, cost_usd: 0.5 });
    expect(stepOf(report, 'flaky')).toMatchObject({ attempts: 3, usage: { model: null, output_tokens: 30 } });
    expect(stepOf(report, 'lost')).toMatchObject({ output: 'found', usage: { output_tokens: 1001 } });
    expect(stepOf(report, 'each[19]').usage.output_tokens).toBe(10_000);
  });

  test.each([
    [{ costUsd: 2 }, 'its budget of $1'],
    [{ costUSD: 2 }, 'Did you mean "costUsd"?'],
  ])('after a write that spends %j, a run with a budget goes no further', async (spend, message) => {
    const report = await reportOf({ budget: { cost_usd: 1 }, steps: [paid('a', 'write', spend), read('b')] });
    expect(report.error).toEqual({ type: 'budget_exceeded', message: expect.stringContaining(message) });
    expect(statusesOf(report)).toEqual({ a: 'completed', b: 'skipped' });
  });

  test('with no budget, a bad amount is only a warning', async () => {
    const run = await project.client.start({ steps: [paid('a', 'write', { tokens: -5 })] });
    expect(await run.result()).toMatchObject({ status: 'completed', metrics: { tokens: 0 } });
    expect(await collect(run.events())).toContainEqual(expect.objectContaining({ type: 'warning', step_id: 'a' }));
  });

  test("a planner tool's spending counts, and it has given up if that cannot be", async () => {
    const planned = (goal) => ({ steps: [{ id: 'p', plan: { goal } }] });
    expect(await reportOf(planned('go'))).toMatchObject({ status: 'completed', metrics: { tokens: 70 } });
    const run = await project.client.start(planned('misspelt'));
    expect(JSON.stringify((await run.wait()).requests)).toContain('ctx.spend cannot be counted');
    await run.abort();
  });
});
