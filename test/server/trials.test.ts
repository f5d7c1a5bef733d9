// What the server foresees of a resume or a revision is held against what that then does.
import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { tokens, useServing } from '../support/serving.js';
import { expr, read, write } from '../support/steps.js';

const site = useServing();
const foresee = async (id, from?, role = 'viewer', plan?) =>
  (await site.api(tokens[role], 'POST', `/api/runs/${id}/resumption`, { from, plan })).body;
const resume = (id, from?, role = 'operator') => site.api(tokens[role], 'POST', `/api/runs/${id}/resume`, { from });
const once = () => ({ name: randomUUID(), fail: { retryable: false, times: 1 } });
const idsOf = (steps) => steps.map(({ id }) => id).sort();

async function compare(plan, from?) {
  const before = await site.client.execute(plan);
  const id = before.run_id;
  const foreseen = await foresee(id, from);
  const { body: receipt } = await resume(id, from);
  const run = site.client.get(id);
  const after = await run.result();
  const { body: events } = await site.api(tokens.viewer, 'GET', `/api/runs/${id}/events?after=${receipt.after}`);
  const ended = events.filter(({ type }) => type === 'step_ended').map(({ step_id }) => step_id);
  expect(foreseen).toMatchObject({
    refusal: null,
    again_total: ended.length,
    kept_total: after.steps.length - ended.length,
  });
  expect(idsOf(foreseen.again)).toEqual(ended.sort());
  expect([...foreseen.kept, ...foreseen.rerun].sort()).toEqual(idsOf(after.steps));
  expect(foreseen.warnings).toEqual([
    ...receipt.warnings,
    ...foreseen.warnings.filter((each) => each.includes('no tool')),
  ]);
  return foreseen;
}

describe.concurrent('a resumption', () => {
  test('tries a corrected plan, and says what was undone', async () => {
    const steps = (list, id = 'first') => [
      write('pay', { undo: true }),
      read('each', once(), { for_each: list }),
      read(id),
    ];
    const rolledBack = await site.client.execute({ rollback: true, steps: steps([1]) });
    expect((await foresee(rolledBack.run_id)).again).toContainEqual(
      expect.objectContaining({ id: 'pay', undone: true, repeats_write: false }),
    );

    const plan = { steps: steps([1, 2]) };
    const { run_id } = await site.client.execute(plan);
    const [pay, each] = plan.steps;
    const corrected = await foresee(run_id, undefined, 'viewer', {
      steps: [pay, { ...each, for_each: [1] }, read('new')],
    });
    expect(corrected).toMatchObject({ added: ['new'], dropped: ['first'] });
    expect(corrected.warnings.join()).toContain('keeps its old list');
    const changed = await foresee(run_id, undefined, 'viewer', { steps: [write('pay', { other: 1 }), each] });
    expect(changed.refusal).toContain('has completed');
  });

  test('keeps finished instances, and warns of a result that goes stale', async () => {
    const inner = { inputs: { n: 0 }, steps: [write('pay'), read('check', once(), { when: expr('inputs.n == 1') })] };
    const each = { id: 'each', for_each: [0, 1], args: { n: expr('item') }, plan: inner };
    const foreseen = await compare({
      on_failure: 'continue',
      steps: [write('a'), each, read('sum', {}, { run_if: 'always' })],
    });
    expect(idsOf(foreseen.again)).toEqual(['each', 'each[1]', 'each[1]/check']);
    expect(foreseen.repeated_writes).toBe(0);
    expect(foreseen.warnings[0]).toContain('keeps its old result');
  });

  test('from a step, puts the writes that it repeats first', async () => {
    const steps = [
      write('a'),
      read('b', {}, { needs: ['a'] }),
      write('each', {}, { for_each: [1, 2], needs: ['b'] }),
      write('aside', {}, { needs: ['a'] }),
    ];
    const { again, repeated_writes } = await compare({ order: 'graph', steps }, 'b');
    expect(repeated_writes).toBe(2);
    expect(again[0]).toEqual({
      id: 'each[0]',
      tool: 't.write',
      was: 'completed',
      repeats_write: true,
      in_doubt: false,
    });
  });

  test('does not count a write that was undone as repeated', async () => {
    const foreseen = await compare({
      rollback: true,
      steps: [write('a', { undo: true }), write('stays'), read('b', once())],
    });
    expect([idsOf(foreseen.again), foreseen.repeated_writes]).toEqual([['a', 'b'], 0]);
  });

  test('checks the plan against the tools, where the server has them', async () => {
    const list = { id: 'a', tool: 'filesystem.read_file', args: { path: 'missing.txt' } };
    expect(await compare({ steps: [list] })).toMatchObject({ again: [{ was: 'failed' }], warnings: [] });
  });

  test('shows the doubt of a write that Temporal cut short', async () => {
    const name = randomUUID();
    const run = await site.client.start({ steps: [write('a', { name, hold: true })] });
    await site.sawCall(name);
    expect((await foresee(run.id)).refusal).toContain('has not ended');
    await site.temporal.workflow.getHandle(run.id).terminate();
    expect((await foresee(run.id)).again).toMatchObject([{ id: 'a', in_doubt: true, repeats_write: false }]);
  });

  test('says what the resume would say instead', async () => {
    const plan = { steps: [read('a', once())] };
    const id = (await site.api(tokens.agent, 'POST', '/api/runs', { plan: { ...plan, on_failure: 'stop' } })).body
      .run_id;
    await site.client.get(id).result();
    for (const [from, role] of [
      ['none', 'operator'],
      ['a', 'agent'],
    ]) {
      const { refusal, again } = await foresee(id, from, role);
      expect([refusal, again]).toEqual([(await resume(id, from, role)).body.diagnostics[0].message, []]);
    }
  });
});

describe.concurrent('a trial of a revision', () => {
  const tryRevision = async (id, body, role = 'operator') =>
    (await site.api(tokens[role], 'POST', `/api/runs/${id}/revision`, body)).body;

  test('keeps calls in flight and waits, and leaves the run as it was', async () => {
    const name = randomUUID();
    const [done, busy] = [read('done'), write('busy', { name, hold: true }, { needs: ['done'] })];
    const [waits, edited, gone] = ['waits', 'edited', 'gone'].map((id) => ({ id, receive: id }));
    const later = read('later', {}, { needs: ['busy'] });
    const run = await site.client.start({ order: 'graph', steps: [done, busy, waits, edited, gone, later] });
    await site.sawCall(name);
    const plan = { order: 'graph', steps: [waits, { ...edited, receive: 'other' }, later, read('new')] };
    const trial = await tryRevision(run.id, { plan, base_revision: 1 });
    expect(trial).toMatchObject({
      refusal: null,
      kept: ['done', 'busy', 'waits'],
      under_way: ['busy', 'waits'],
      rerun: ['edited', 'later'],
      added: ['new'],
      dropped: ['gone'],
    });
    expect(await tryRevision(run.id, { plan, limit: 1 })).toMatchObject({ kept: ['done'], totals: { kept: 3 } });
    expect(await run.status()).toMatchObject({ revision: 1, decisions: [] });

    for (const body of [{ plan, base_revision: 2 }, { plan: { order: 'graph', steps: [done, write('busy')] } }]) {
      const { refusal, diagnostics } = await tryRevision(run.id, body);
      const real = await run.revise(body.plan, { base_revision: body.base_revision });
      expect([refusal, diagnostics]).toEqual([real.reason, real.diagnostics ?? []]);
    }
    await run.revise(plan);
    const { added, dropped } = trial;
    expect((await run.status()).revisions[1]).toMatchObject({ added, dropped, changed: ['edited'] });
    await run.abort();
  });

  test('names a doubt that stays, and says who may not send it', async () => {
    const run = await site.client.start({ steps: [write('a', { hold: true }, { timeout: '50ms' })] });
    expect((await run.wait()).status).toBe('needs_escalation');
    const plan = { steps: [read('b')] };
    expect(await run.tryRevise(plan)).toMatchObject({ kept: ['a'], in_doubt: ['a'], added: ['b'] });
    expect((await tryRevision(run.id, { plan }, 'viewer')).forbidden.code).toBe('forbidden');
    expect((await tryRevision(run.id, { plan }, 'agent')).forbidden.code).toBe('not_own_run');
    await run.abort();
    await run.result();
    expect((await run.tryRevise(plan)).refusal).toBe((await run.revise(plan)).reason);
  });
});
