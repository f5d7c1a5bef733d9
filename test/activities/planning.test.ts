import { MockActivityEnvironment } from '@temporalio/testing';
import { expect, test, vi } from 'vitest';
import { askJudge } from '../../src/activities/judge.js';
import { askPlanner } from '../../src/activities/planner.js';
import { requireConfidence } from '../../src/calls/judge.js';
import { toolsInBrief } from '../../src/calls/planner-tools.js';
import { preparePlan } from '../../src/activities/prepare.js';
import { resourcesWith } from './resources.js';

const inActivity = (...call) => new MockActivityEnvironment().run(...call);
const context = { reason: 'failure', goal: 'Ship', tools: [] };
const config = {
  planner: { tool: 'plan', instructions: 'Be brief.' },
  policy: { approve: '*', allow: ['plan', 'echo', 'banned'], deny: 'banned' },
};
const planning = (run, input = { type: 'object' }) =>
  resourcesWith(config, [
    { name: 'plan', input, run },
    { name: 'banned', run },
  ]);
const ask = async (run, timeoutMs = 10_000) => inActivity(askPlanner, await planning(run), context, timeoutMs);

test('the planner tool is called ungated, and told of the tools that a plan may use', async () => {
  const echo = { name: 'echo', description: 'Echoes', effect: 'read' };
  expect(await ask((args) => args)).toEqual({
    answer: {
      ...context,
      instructions: 'Be brief.',
      tools: [
        { ...echo, input: { type: 'object' }, output: null, gates: [{ source: 'policy', when: null }], literal: [] },
      ],
    },
  });
  expect(toolsInBrief((await planning(vi.fn())).catalog)).toEqual([echo]);
});

test('a planner tool with a closed schema gets the fields that it declares', async () => {
  const resources = await planning((args) => args, {
    type: 'object',
    properties: { goal: {}, tools: { items: { properties: { name: {} }, additionalProperties: false } } },
    additionalProperties: false,
  });
  expect(await inActivity(askPlanner, resources, context, 10_000)).toEqual({
    answer: { goal: 'Ship', tools: [{ name: 'echo' }] },
  });
});

test('a text answer is read like a file', async () => {
  expect(await ask(() => 'Here:\n```yaml\nsteps: []\n```\n')).toEqual({ answer: { steps: [] } });
  expect(await ask(() => '{"steps": [')).toEqual({ answer: '{"steps": [' });
});

test('a planner that throws, hangs or is missing gives an error', async () => {
  expect(await ask(() => Promise.reject(new Error('No.')))).toEqual({ error: { type: 'tool_error', message: 'No.' } });
  expect((await ask(() => new Promise(() => {}), 10)).error.type).toBe('timeout');
  expect((await askPlanner(await resourcesWith(), context, 10)).error.message).toMatch(/names no planner/);
});

test('a judge that is missing, throws or is unsure escalates', async () => {
  const resources = await resourcesWith();
  const judged = async (judge) =>
    (await inActivity(askJudge, { catalog: { ...resources.catalog, judge } }, {})).judgment;
  const sure = (confidence) => requireConfidence(0.7, { action: 'accept', reasoning: '', confidence });
  const escalated = (pattern) => ({ action: 'escalate', reasoning: expect.stringMatching(pattern) });
  expect(await judged(null)).toMatchObject(escalated(/judge\.rules/));
  expect(await judged({ model: 'gone' })).toMatchObject(escalated(/gave no judgment/));
  expect(sure(0.7).action).toBe('accept');
  for (const confidence of [0.6, 1.5, NaN]) expect(sure(confidence)).toMatchObject(escalated(/confidence/));
});

test("the environment holds the config's rules and the planner's bounds", async () => {
  const rule = { when: 'step.attempts < inputs.most', action: 'retry', feedback: '${{ error }}' };
  const resources = await resourcesWith({ planner: { tool: 'echo' }, judge: { rules: [rule] } });
  expect(preparePlan(resources, { plan: { steps: [] } }).environment).toMatchObject({
    judge: { rules: [{ ...rule, id: 'rule-1', priority: 0 }], model: false },
    planner: { timeoutMs: 300_000, maxTokens: 50_000 },
  });
});

const ruled = (fields) => ({ judge: { rules: [{ when: true, action: 'fail', ...fields }] } });

test.each([
  [{ planner: { tool: 'eco' } }, /planner.tool unknown_tool[^]*"echo"/],
  [{ planner: { tool: 'echo' }, policy: { deny: 'echo' } }, /planner.tool denied/],
  [{ planner: { model: 'default' } }, /planner.model unknown_model/],
  [{ planner: { tool: 'echo', timeout: 0 } }, /planner.timeout/],
  [{ planner: { tool: 'echo', tools: ['git.[a-z]'] } }, /planner.tools[^]*only wildcard/],
  [{ judge: { model: 'default' } }, /judge.model unknown_model/],
  [{ judge: { min_confidence: 2 } }, /at most 1/],
  [ruled({ when: 'steps.a.output' }), /"steps" cannot be read/],
  [ruled({ when: 'step.atempts > 1' }), /Did you mean "attempts"/],
  [ruled({ when: '1 +' }), /judge.rules\[0\].when/],
  [ruled({ feedback: '${{ run.id }}' }), /feedback schema +"run" cannot be read/],
])('the config %j is refused', async (given, message) => {
  await expect(resourcesWith(given)).rejects.toThrow(message);
});
