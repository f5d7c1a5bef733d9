import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { judgment, useModels } from '../support/models.js';
import { useProject } from '../support/project.js';
import { expr, read, stepOf } from '../support/steps.js';

const models = useModels();
const project = useProject({
  config(root) {
    mkdirSync(path.join(root, 'plans'));
    const filing = { inputs: { note: null }, steps: [read('file', { value: expr('inputs.note') })] };
    writeFileSync(
      path.join(root, 'plans/filing.json'),
      JSON.stringify({ ...filing, output: expr('steps.file.output') }),
    );
    const entries = { default: models.entry('anthropic'), fast: models.entry('openai', { model: 'small' }) };
    return { models: entries, planner: { model: 'fast', tools: 't.*' }, plans: 'plans', policy: { deny: 't.write' } };
  },
});
const retry = { delay: '1ms' };
const run = async (plan) => (await project.client.start(plan)).wait();
const texts = () => models.requests.map(({ text }) => text);
const usageOf = (model, replies) => ({
  model,
  input_tokens: 100 * replies,
  output_tokens: 20 * replies,
  cost_usd: 0.002 * replies,
});
const busy = { status: 429, message: 'Busy', headers: { 'retry-after': '0' } };

describe('a model step', () => {
  test('is retried, with feedback, and every reply is counted', async () => {
    models.script(busy, '{"points": 3}', '{"score": 4}');
    const llm = { prompt: 'Rate', model: 'fast', schema: { type: 'object', required: ['score'] } };
    const report = await run({ steps: [{ id: 'a', llm, retry }] });
    expect(report).toMatchObject({
      steps: [{ output: { score: 4 }, attempts: 3, usage: usageOf('fast', 2) }],
      metrics: { tokens: 240, cost_usd: 0.004 },
    });
    expect(texts()[2]).toMatch(/not accepted[^]*misses the schema.*score/);
    expect(models.requests[0].body.model).toBe('small');
  });

  test('counts a reply that broke off, also in a loop', async () => {
    for (const fields of [{}, { for_each: [1] }]) {
      models.script({ text: 'Hel', reason: 'error' }, 'Hello');
      const { steps, metrics } = await run({ steps: [{ id: 'a', llm: { prompt: 'Hi' }, retry, ...fields }] });
      expect([steps.at(-1).usage, metrics.tokens]).toEqual([usageOf('default', 2), 240]);
    }
  });

  test.each([401, 404, 413])('fails at once on %i, though it has `retry`', async (status) => {
    models.script({ status, message: 'The reason' });
    const report = await run({ steps: [{ id: 'a', llm: { prompt: 'Hi' }, retry }] });
    expect([report.status, models.requests.length]).toEqual(['failed', 1]);
    expect(report.error.message).toContain('The reason');
  });
});

describe('the judge', () => {
  const judged = { steps: [read('a', { value: 'A draft' }, { judge: { criteria: 'Names the author' }, retry })] };

  test('rides out a busy provider, and sends work back', async () => {
    models.script(busy, judgment('retry', 0.9, 'Name the author'), judgment('ACCEPT'));
    expect(await run(judged)).toMatchObject({ status: 'completed', metrics: { tokens: 240 } });
    expect(texts()[1]).toMatch(/Names the author[^]*<data>"A draft"<\/data>/);
    expect(project.callsOf('a').at(-1).feedback).toBe('Name the author');
  });

  test.each(['Fine by me', judgment('approve'), judgment('accept', 0.4), { text: judgment('accept'), end: 'cut' }])(
    'escalates on %j',
    async (reply) => {
      models.script(reply);
      const steps = [{ judgments: [{ action: 'escalate', llm_used: true }] }];
      expect(await run(judged)).toMatchObject({ status: 'needs_escalation', steps, metrics: { tokens: 120 } });
    },
  );

  test('escalates with the reason when the provider stays down', async () => {
    models.script(busy);
    const [{ reasoning, llm_used }] = stepOf(await run(judged), 'a').judgments;
    expect([reasoning, llm_used, models.requests.length]).toEqual([expect.stringContaining('Busy'), false, 3]);
  });

  test('decides a failure', async () => {
    models.script(judgment('fail'));
    const report = await run({ judge: { llm: true }, steps: [read('broken', { fail: {} })] });
    expect(report.error.type).toBe('judged');
    expect(texts()[0]).toMatch(/has failed[^]*broken broke/);
  });

  test('decides a criterion of the goal', async () => {
    models.script(judgment('accept'), judgment('fail'));
    const goal = { description: 'Greet', success_criteria: [{ description: 'Is polite' }] };
    const plan = { goal, steps: [], output: 'Good day' };
    expect(await run(plan)).toMatchObject({ status: 'completed', criteria: [{ met: true }] });
    expect(await run(plan)).toMatchObject({ error: { type: 'goal_unmet' }, criteria: [{ met: false }] });
    expect(texts()[0]).toMatch(/Is polite[^]*Good day/);
  });
});

describe('the planner', () => {
  const answer = (...steps) => JSON.stringify({ steps });
  const failing = { on_failure: 'replan', steps: [read('first', { value: 'Found' }), read('bad', { fail: {} })] };

  test('sees the constraints and the allowed tools, and repairs its answer', async () => {
    models.script({ text: '{"steps": [', end: 'cut' }, answer({ id: 'x', tool: 'made.up' }), answer(read('planned')));
    const goal = { description: 'Read', constraints: ['Stay offline'] };
    expect(await run({ steps: [{ id: 'p', plan: { goal } }] })).toMatchObject({
      status: 'completed',
      metrics: { tokens: 360 },
    });
    expect(texts()[0]).toMatch(/"filing"[^]*"t\.read"[^]*Stay offline/);
    expect(texts()[0]).not.toContain('t.write');
    expect(texts()[1]).toMatch(/Why it was refused\s+The reply was cut off/);
    expect(texts()[2]).toMatch(/Your last answer\s+\{"steps":\[\{"id":"x"[^]*No tool is named "made.up"/);
  });

  test('replans from the results and the error, with the tools that it is offered', async () => {
    const withheld = answer({ id: 'x', tool: 'filesystem.read_file', args: { path: 'a' } });
    models.script(withheld, `Here:\n\`\`\`json\n${answer(read('other'))}\n\`\`\``);
    expect(await run(failing)).toMatchObject({ status: 'completed', revision: 2 });
    expect(texts()[0]).toMatch(/Result: <data>"Found"[^]*Error: <data>.*bad broke/);
    expect(texts()[1]).toContain('The planner may not use "filesystem.read_file"');
  });

  test('rolls until it is done', async () => {
    models.script(answer(read('one', { value: 7 })), JSON.stringify({ done: true, output: expr('steps.one.output') }));
    expect(await run({ goal: 'Count', rolling: { window: 2 } })).toMatchObject({ status: 'completed', output: 7 });
    expect(texts()[1]).toContain('at most 2');
  });

  test('gives up at once on a bad key', async () => {
    models.script({ status: 401, message: 'Wrong key' });
    const report = await run(failing);
    expect([report.status, models.requests.length]).toEqual(['needs_replan', 1]);
    expect(JSON.stringify(report.requests)).toContain('Wrong key');
  });
});

test('a Hive plan with all five action types runs unchanged', async () => {
  const actions = [
    ['prices', { action_type: 'tool_use', tool_name: 't.read', tool_args: { value: [3, 4] } }, {}],
    ['total', { action_type: 'code_execution', code: 'total = sum(prices) * rate' }, { prices: '$prices' }],
    ['note', { action_type: 'llm_call', prompt: 'Report {total}', system_prompt: 'Be brief' }, { total: '$total' }],
    ['filed', { action_type: 'sub_graph', graph_id: 'filing' }, { note: '$note' }],
    ['sent', { action_type: 'function', function_name: 't.read', function_args: { value: '$filed' } }, {}],
  ];
  const steps = actions.map(([key, action, inputs], at) => ({
    id: `step_${at}`,
    description: `Get ${key}`,
    action,
    inputs,
    expected_outputs: [key],
    dependencies: at === 0 ? [] : [`step_${at - 1}`],
  }));
  models.script('The total is 14.');
  const report = await run({ id: 'hive', goal_id: 'g', description: 'Report', context: { rate: 2 }, steps });
  expect([report.status, stepOf(report, 'step_4').output]).toEqual(['completed', 'The total is 14.']);
  expect(texts()).toEqual(['Be brief\n\nReport 14']);
});
