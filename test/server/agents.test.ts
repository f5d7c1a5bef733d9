// An agent's turns and calls through the API. A worker answers for an open run and the report for an ended one.
import { expect, test } from 'vitest';
import { useModels } from '../support/models.js';
import { tokens, useServing } from '../support/serving.js';
import { read } from '../support/steps.js';

const models = useModels();
const site = useServing({ config: () => ({ models: { default: models.entry() } }) });
const ask = async (run, rest) => (await site.api(tokens.viewer, 'GET', `/api/runs/${run.id}/${rest}`)).body;
const idsOf = (steps) => steps.map(({ id }) => id.replace('g/', ''));
const agent = { id: 'g', agent: { prompt: 'Look', tools: ['t.*'] } };

test('turns and calls are paged in their order, and a failed call is not the cause of a failed run', async () => {
  const calls = [
    ['t__read', { name: 'fine' }],
    ['t__read', { name: 'broken', fail: { retryable: false } }],
  ];
  models.script({ calls }, 'Done.');
  const run = await site.client.start({ steps: [agent, { id: 'last', task: 'Do it' }] });
  await run.wait();
  async function check() {
    const { rows } = await ask(run, 'tree?open=g&inside=2');
    expect(rows.slice(0, -1)).toMatchObject([
      { id: 'g', inside: { total: 4, turns: 2 } },
      { id: 'g/call[1]', parent: 'g', status: 'failed', excused: true },
      { id: 'g/turn[1]', usage: { cost_usd: 0.002 } },
    ]);
    expect(idsOf((await ask(run, 'tree?at=g/call[0]&inside=2')).rows)).toEqual(['g', 'turn[0]', 'call[0]', 'last']);
    const latest = await ask(run, 'steps?within=g&around=g&limit=3');
    expect(idsOf(latest.steps)).toEqual(['call[0]', 'call[1]', 'turn[1]']);
    expect(latest).toMatchObject({ offset: 1, total: 4, usage: { input_tokens: 200, cost_usd: 0.004 } });
    expect(latest.steps[1]).toMatchObject({ excused: true, args: { name: 'broken' } });
    expect((await run.summary()).excused_counts).toEqual({ failed: 1 });
  }
  await check();
  await run.resolve('last', { fail: true });
  await run.abort();
  await run.result();
  await check();
  expect((await ask(run, 'tree')).cause).not.toMatch(/^g/);
});

test('a pattern approves no request of the guard, but rejects it, and its id approves it', async () => {
  const write = (name) => ['t__write', { name }];
  models.script({ calls: [['t__read', { name: 'mail' }]] }, { calls: [write('first'), write('second')] }, 'Done.');
  const run = await site.client.start({ order: 'graph', steps: [agent, read('gated', {}, { approval: true })] });
  await run.wait();

  const reason = expect.stringContaining('came from g/call[0]. Check the argument "name"');
  const refused = [{ request_id: 'g/call[1]@1', reason }];
  expect(await run.approveAll('*')).toMatchObject({ accepted: false, answered: ['gated@1'], refused });
  expect(await run.approveAll('g/*', { args: { more: 1 } })).toMatchObject({ answered: [], refused });
  expect((await run.rejectAll('*')).answered).toEqual(['g/call[1]@1']);
  await run.wait();
  const body = { request_ids: ['g/call[2]@1'], decision: 'approve' };
  await site.api(tokens.approver, 'POST', `/api/runs/${run.id}/approvals`, body);

  expect((await run.result()).status).toBe('completed');
  expect([site.callsOf('first').length, site.callsOf('second').length]).toEqual([0, 1]);
});
