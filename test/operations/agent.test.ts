// The bounds of an agent hold in the operations themselves, whichever front end calls them.
import { describe, expect, onTestFinished, test } from 'vitest';
import { buildCatalog } from '../../src/catalog/index.js';
import { withClaims } from '../../src/operations/actor.js';
import { tools, validate } from '../../src/operations/authoring.js';
import { operations } from '../../src/operations/index.js';
import { perform } from '../../src/operations/operation.js';
import { echo, failing, gated } from '../client/samples.js';
import { useProject } from '../support/project.js';
import { read } from '../support/steps.js';
import { as } from './callers.js';

const project = useProject({ config: { policy: { deny: ['t.write'] } } });
const byAgent = (name, input) => perform(operations[name], input, as(project, 'agent'));
const everyDecision = ['approve', 'modify', 'reject', 'abort', 'complete', 'fail', 'retry', 'replan'];

async function settled(plan) {
  const run = await project.client.start(plan);
  await run.wait();
  return run;
}

async function withCatalog(role) {
  const catalog = await buildCatalog(project.config, project.tools);
  onTestFinished(() => catalog.close());
  return as(project, role, { catalog });
}

test.each([
  ['an approval', gated, 'approve'],
  ['an escalation', { ...failing, on_failure: 'escalate' }, 'fail'],
])('no decision of an agent reaches %s, which an approver answers', async (_, plan, answer) => {
  const run = await settled(plan);
  for (const decision of everyDecision) {
    for (const target of [{ step_id: 'a' }, { step_id: 'a@1' }, { request_id: 'a@1' }]) {
      const attempt = byAgent('decide', { run_id: run.id, decision: { ...target, decision } });
      await expect(attempt).rejects.toMatchObject({ code: 'needs_person' });
    }
  }
  const input = { run_id: run.id, decision: { step_id: 'a', decision: answer, by: 'another' } };
  await perform(operations.decide, input, as(project, 'approver'));
  expect((await run.result()).decisions).toMatchObject([{ accepted: true, by: 'approver' }]);
});

test('an agent completes or fails an open task, and nothing else', async () => {
  const run = await settled({ steps: [{ id: 'a', task: 'Do it' }, read('b', {}, { approval: true })] });
  const decide = (step_id, decision) => byAgent('decide', { run_id: run.id, decision: { step_id, decision } });
  await expect(decide('b', 'approve')).rejects.toMatchObject({ code: 'no_task' });
  await expect(decide('a', 'abort')).rejects.toMatchObject({ code: 'forbidden' });
  expect((await decide('a', 'complete')).accepted).toBe(true);
  expect((await run.wait()).decisions).toMatchObject([{ request_id: 'a@1', by: 'agent' }]);
});

test('an agent is the planner of what it starts, and starts nothing by name', async () => {
  const { id } = await byAgent('start', { plan: echo });
  expect((await project.client.get(id).plan()).planner).toBe('external');
  await expect(byAgent('start', { plan: 'stored' })).rejects.toThrow('must be an object');
});

test("an agent's revision is bound as a planner's, whatever it says, and its resume redoes nothing", async () => {
  const run = await settled(gated);
  await byAgent('revise', { run_id: run.id, plan: { steps: [read('ungated')] }, agent: false });
  expect((await run.wait()).requests).toMatchObject([{ id: 'ungated@1' }]);
  const ended = await settled(failing);
  await expect(byAgent('resume', { run_id: ended.id, from: 'a', agent: false })).rejects.toThrow('Only a person');
});

describe('rerun', () => {
  const summary = (id) => read(id, {}, { run_if: 'always', rerun: true });
  const inside = (step) => ({ id: 'sub', plan: { steps: [step] } });
  const plan = { steps: [summary('top'), inside(inside(summary('deep')))] };
  const denied = ({ diagnostics }) => diagnostics.filter(({ code }) => code === 'denied').map(({ path }) => path);
  const paths = ['steps[0].rerun', 'steps[1].plan.steps[0].plan.steps[0].rerun'];

  test.each(['start', 'execute'])("is refused at any depth in an agent's %s", async (name) => {
    expect(denied(await byAgent(name, { plan, id: name }).catch((error) => error))).toEqual(paths);
    await expect(project.client.get(name).status()).rejects.toMatchObject({ code: 'unknown_run' });
  });

  test('is named by a check for an agent, and not by one for a person', async () => {
    expect(denied(await perform(validate, { plan }, await withCatalog('agent')))).toEqual(paths);
    expect(denied(await perform(validate, { plan }, await withCatalog('operator')))).toEqual([]);
  });

  test('is only data in arguments', async () => {
    const steps = [read('data', { rerun: true, plan })];
    expect((await byAgent('execute', { plan: { steps } })).status).toBe('completed');
  });
});

test('an agent is not told of a denied tool', async () => {
  const search = { search: 't.write' };
  const found = await perform(tools, search, await withCatalog('agent'));
  expect(found.map(({ name }) => name)).not.toContain('t.write');
  expect(await perform(tools, search, await withCatalog('viewer'))).toMatchObject([{ denied: true }]);
});

test('a claim gains no right, and replaces no verified name', () => {
  const actor = (role, verified = false) => ({ name: 'me', role, verified });
  expect(withClaims(actor('operator'), { by: 'bot', agent: true })).toEqual({ ...actor('agent'), name: 'bot' });
  expect(withClaims(actor('viewer'), { agent: true })).toEqual(actor('viewer'));
  expect(withClaims(actor('agent', true), { by: 'boss', agent: false })).toEqual(actor('agent', true));
});
