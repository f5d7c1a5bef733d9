import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { useProject } from '../support/project.js';
import { expr, read, statusesOf, write } from '../support/steps.js';

const broken = (id) => ({ id, on_failure: 'replan', steps: [read('a', { value: 7 }), read('b', { fail: {} })] });
const mended = { steps: [read('c', { value: expr('steps.a.output') })], output: expr('steps.c.output') };

describe('with no planner', () => {
  const project = useProject();

  test('the run waits for a revision, and a refused one changes nothing', async () => {
    const run = await project.client.start(broken('waits'));
    expect(await run.wait()).toMatchObject({ status: 'needs_replan', requests: [{ kind: 'replan', step_id: null }] });
    expect(await run.revise({ steps: [read('a', { value: 8 })] })).toMatchObject({
      accepted: false,
      diagnostics: [{ code: 'changed_step' }],
    });
    expect((await run.revise(mended, { base_revision: 2 })).accepted).toBe(false);
    expect(await run.status()).toMatchObject({ status: 'needs_replan', revision: 1 });
    expect(await run.revise(mended, { base_revision: 1, by: 'ops' })).toEqual({ accepted: true, reason: null });
    expect(await run.result()).toMatchObject({
      output: 7,
      revisions: [{}, { by: 'ops', added: ['c'], dropped: ['b'] }],
    });
    expect(await run.revise(mended)).toEqual({ accepted: false, reason: expect.stringContaining('Resume it') });
  });

  test("an agent's revision keeps a gate that it leaves out", async () => {
    const run = await project.client.start({ steps: [write('gated', {}, { approval: true })] });
    await run.wait();
    await run.revise({ steps: [write('other')] }, { agent: true });
    expect((await run.wait()).requests).toMatchObject([{ kind: 'approval', step_id: 'other' }]);
    await run.abort();
  });

  test('a goal step asks for its steps', async () => {
    const run = await project.client.start({ steps: [{ id: 'sub', plan: { goal: 'Count bees' } }] });
    expect((await run.wait()).requests).toMatchObject([{ kind: 'replan', step_id: 'sub' }]);
    await run.revise({ steps: [{ id: 'sub', plan: { steps: [read('count')] } }] });
    expect(statusesOf(await run.result())).toEqual({ sub: 'completed', 'sub/count': 'completed' });
  });
});

describe('with a planner tool', () => {
  const asked = [];
  const planners = {
    throws: () => Promise.reject(new Error('No idea')),
    hangs: (_, { signal }) => once(signal, 'abort'),
    babbles: () => 'Bees!',
    repairs: ({ diagnostics }) => (diagnostics.length > 0 ? mended : { steps: [{ id: 'c', tool: 'absent' }] }),
    rolls: ({ completed_steps: { length } }) =>
      length < 2 ? { steps: [read(`r${length}`, { value: length })] } : { done: true, output: expr('steps.r1.output') },
    study: ({ goal }) => ({ steps: [read('inner', { value: goal })], output: expr('steps.inner.output') }),
  };
  const run = (context, ctx) => (asked.push(context), planners[context.plan_id](context, ctx));
  const project = useProject({
    config: { planner: { tool: 'planner', timeout: '5s' } },
    tools: [{ name: 'planner', description: 'Plans', effect: 'read', input: { type: 'object' }, run }],
  });
  const askedOf = (id) => asked.filter(({ plan_id }) => plan_id === id);
  const settle = async (plan) => (await project.client.start(plan)).wait();

  test.each([
    ['throws', 4],
    ['hangs', 1],
    ['babbles', 4],
  ])('one that %s leaves the revision to a person', async (id, times) => {
    const run = await project.client.start(broken(id));
    expect(await run.wait()).toMatchObject({
      status: 'needs_replan',
      requests: [{ message: expect.stringContaining('The planner gave no plan') }],
    });
    expect(askedOf(id)).toHaveLength(times);
    await run.revise(mended);
    expect((await run.result()).output).toBe(7);
  });

  test('an answer that fails its checks is handed back', async () => {
    expect(await settle(broken('repairs'))).toMatchObject({ status: 'completed', output: 7 });
    expect(askedOf('repairs')[1].diagnostics).toMatchObject([{ code: 'unknown_tool' }]);
  });

  test('a rolling plan grows until the planner is done, and spends no replans', async () => {
    expect(await settle({ id: 'rolls', goal: 'Count', rolling: { window: 1 } })).toMatchObject({
      status: 'completed',
      output: 1,
      metrics: { replans: 0 },
    });
    expect(askedOf('rolls').map(({ reason }) => reason)).toEqual(['initial', 'rolling', 'rolling']);
  });

  test('a goal step is planned with what came before it', async () => {
    const steps = [
      read('topic', { value: 'bees' }),
      { id: 'study', plan: { goal: `Study ${expr('steps.topic.output')}` } },
    ];
    expect(await settle({ steps, output: expr('steps.study.output') })).toMatchObject({ output: 'Study bees' });
  });
});
