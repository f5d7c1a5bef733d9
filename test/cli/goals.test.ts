import path from 'node:path';
import { afterAll, expect, inject, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import type { Report } from '../../src/protocol.js';
import { Project } from './project.js';

const planner = `
const echo = (id, args) => ({ id, args, tool: 'echo' });
export default [{ name: 'planner', effect: 'read', input: { type: 'object' }, run({ goal, context, diagnostics, tools, reason }) {
  if (goal === 'Roll') return reason === 'initial' ? { steps: [echo('a', context)] } : { done: true, output: '\${{ steps.a.output.who }}' };
  if (goal === 'Fly') return { give_up: 'No tool flies.' };
  if (goal === 'Stumble' || diagnostics.length === 0) return { steps: [{ id: 'a', tool: 'made.up' }] };
  const seen = { goal: goal.length, offered: tools.some(({ name }) => name === 'planner') };
  const steps = [...'abcdef'].map((id) => echo(id, seen));
  return { steps, output: 'who' in context ? 'Hello \${{ inputs.who }}' : 'Hello' };
} }];`;

const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
project.write('dplan.config.json', {
  tools: ['./tools.mjs', `./${project.write('planner.mjs', planner)}`],
  planner: { tool: 'planner' },
  temporal: { task_queue: path.basename(project.dir) },
});
afterAll(() => project.remove());

const goal = 'Greet ${{ nobody }} and ${{ secrets.KEY';

test('plan prints a repaired plan and nothing else, which passes validate', async () => {
  const [text, json] = await Promise.all([project.cli('plan', goal), project.json('plan', goal)]);
  expect(json).toMatchObject({ code: 0, value: { goal, output: 'Hello' } });
  expect(parse(text.stdout)).toEqual(json.value);
  expect(parse(text.stdout).steps[0].args).toEqual({ goal: goal.length, offered: false });
  expect((await project.cli('validate', project.write('written.yaml', text.stdout))).code).toBe(0);
});

test('plan exits 1 with the reason and diagnostics when the planner gives no plan', async () => {
  const [gaveUp, spent] = await Promise.all([project.cli('plan', 'Fly'), project.json('plan', 'Stumble')]);
  expect(gaveUp).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('No tool flies.') });
  expect(spent).toMatchObject({
    code: 1,
    value: { error: { code: 'no_plan' }, diagnostics: [{ code: 'unknown_tool' }] },
  });
});

test.each([
  [['plan', 'Greet'], 'planner: { tool: NAME }'],
  [['run', '--goal', 'Greet'], 'planner: { tool: NAME }'],
  [['run', '--goal', ' '], 'The goal is empty'],
  [['run', 'plan.yaml', '--goal', 'Greet'], 'not both'],
  [['run', 'plan.yaml', '--rolling'], '--rolling goes with --goal'],
  [['run'], '--goal'],
])('with no planner, %j exits 2', async (args, advice) => {
  const bare = new Project();
  onTestFinished(() => bare.remove());
  expect(await bare.cli(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
});

test('run --goal shows the written plan, and runs it with the inputs once approved, also in rounds', async () => {
  await project.startWorker();
  const blocked = await project.cli('run', '--goal', goal, '--input', 'who=${{ 1 }}', '--id', 'greeting');
  expect(blocked).toMatchObject({ code: 3, stdout: expect.stringMatching(/6\. f:\n +tool: echo\n/) });
  expect(blocked.stdout).toContain(`goal: ${goal.length}`);
  await project.cli('approve', 'greeting', 'plan');
  const { value } = await project.json<Report>('wait', 'greeting');
  expect(value).toMatchObject({ status: 'completed', output: 'Hello ${{ 1 }}' });

  const rolled = await project.json<Report>('run', '--goal', 'Roll', '--rolling', '--input', 'who=Ann', '--yes');
  expect(rolled.value).toMatchObject({ status: 'completed', output: 'Ann', decisions: [{ request_id: 'replan@1' }] });
});
