// The inbox as a page polls it, and answers to many of its requests at once.
import { beforeAll, expect, test } from 'vitest';
import { tokens, useServing } from '../support/serving.js';
import { write } from '../support/steps.js';

const site = useServing({
  config: { users: { approver: { role: 'approver', token_env: 'TEST_TOKEN_approver', groups: ['finance'] } } },
});
const inbox = (role, query = '', headers = {}) =>
  site.api(tokens[role], 'GET', `/api/inbox?${query}`, undefined, headers);
const countsOf = ({ headers }) => ['total', 'others'].map((name) => Number(headers.get(`dplan-${name}`)));
const mine = async (role) => (await inbox(role, 'mine=true')).body.map(({ id }) => id).sort();
const gated = (id, approval) => write(id, {}, { approval });

async function start(role, id, plan) {
  await site.api(tokens[role], 'POST', '/api/runs', {
    id: `${site.taskQueue}-${id}`,
    plan: { id, order: 'graph', ...plan },
  });
  const run = site.client.get(`${site.taskQueue}-${id}`);
  await run.wait();
  return run;
}

const listed = (count) => expect.poll(async () => countsOf(await inbox('viewer'))[0]).toBe(count);
let gates;
beforeAll(async () => {
  const steps = [
    gated('any', true),
    gated('money', { approvers: ['finance'] }),
    gated('other', { not_starter: true }),
    gated('two', { count: 2 }),
    { id: 'chore', task: 'Do it' },
  ];
  gates = await start('operator', 'gates', { goal: 'Pay', steps });
  await start('agent', 'own', { steps: [{ id: 'own', task: 'Do it' }] });
});

test('an entry names its run, and `mine` keeps what the caller may answer now', async () => {
  await listed(6);
  const first = await inbox('viewer', 'limit=1');
  expect(first.body).toMatchObject([
    { plan_id: 'gates', goal: 'Pay', started_by: { name: 'operator', verified: true } },
  ]);
  expect(countsOf(first)).toEqual([6, 0]);
  expect(await mine('viewer')).toEqual([]);
  expect(await mine('agent')).toEqual(['own@1']);
  expect(await mine('operator')).toEqual(['any@1', 'chore@1', 'own@1', 'two@1']);
  expect(countsOf(await inbox('operator', 'mine=true&limit=1'))).toEqual([4, 2]);
  expect(await mine('approver')).toHaveLength(6);
  await site.api(tokens.approver, 'POST', `/api/runs/${gates.id}/decisions`, {
    request_id: 'two@1',
    decision: 'approve',
  });
  await expect.poll(() => mine('approver')).not.toContain('two@1');
});

test('an unchanged page has no body, and still has the counts', async () => {
  const { headers } = await inbox('viewer', 'limit=1');
  expect(headers.get('cache-control')).toBe('private, no-cache');
  await start('operator', 'later', { steps: [gated('a', true)] });
  await listed(7);
  const again = await inbox('viewer', 'limit=1', { 'if-none-match': headers.get('etag') });
  expect([again.status, again.text, countsOf(again)]).toEqual([304, '', [7, 0]]);
  expect((await inbox('viewer', 'limit=2', { 'if-none-match': headers.get('etag') })).status).toBe(200);
});

test('approvals can be named by their ids', async () => {
  const answer = (body) =>
    site.api(tokens.approver, 'POST', `/api/runs/${gates.id}/approvals`, { decision: 'approve', ...body });
  for (const body of [{}, { request_ids: [] }, { request_ids: ['any@1'], pattern: '*' }])
    expect((await answer(body)).status).toBe(400);
  expect((await answer({ request_ids: ['any@1', 'any@1'] })).body).toMatchObject({
    accepted: true,
    answered: ['any@1'],
  });
  const { status, body } = await answer({ request_ids: ['any@1', 'money@1', 'chore@1'] });
  expect([status, body.answered]).toEqual([409, ['money@1']]);
  expect(body.refused.map(({ request_id }) => request_id)).toEqual(['any@1', 'chore@1']);
});
