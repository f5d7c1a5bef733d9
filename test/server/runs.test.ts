// The API's routes, against a real worker.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { limits } from '../../src/limits.js';
import { lockWorkflowId } from '../../src/protocol/lock-id.js';
import { tokens, useServing } from '../support/serving.js';
import { expr, read, write } from '../support/steps.js';

const site = useServing({
  config(root) {
    mkdirSync(path.join(root, 'plans/team'), { recursive: true });
    const greet = { goal: 'Greet', inputs: [{ name: 'who', type: 'string' }], steps: [], output: expr('inputs.who') };
    writeFileSync(path.join(root, 'plans/team/greet.json'), JSON.stringify(greet));
    writeFileSync(path.join(root, 'private.json'), JSON.stringify({ goal: 'Not to be read', steps: [] }));
    return { plans: './plans' };
  },
});
const at = (id, rest = '') => `/api/runs/${encodeURIComponent(id)}${rest}`;
const get = (route) => site.api(tokens.viewer, 'GET', route);
const post = (route, body?, role = 'operator') => site.api(tokens[role], 'POST', route, body);
const outcome = ({ status, body }) => [status, body.error?.code];
const gated = { steps: [write('a', {}, { approval: true })] };
const chore = { steps: [{ id: 'a', task: 'Do it' }] };

async function settled(plan, more = {}, role = 'operator') {
  const { status, body } = await post('/api/runs', { plan, ...more }, role);
  expect(status, JSON.stringify(body)).toBe(201);
  const run = site.client.get(body.run_id);
  await run.wait();
  return run;
}

describe.concurrent('runs', () => {
  test("a token is its sender's own, for one kind of message", async () => {
    const run = await settled({ steps: [write('a', {}, { approval: { count: 2 } })] });
    const decide = (decision, role) =>
      post(at(run.id, '/decisions'), { request_id: 'a@1', decision, token: 4711 }, role);
    await post(at(run.id, '/unpause'), { token: '4711' });
    for (let left = 2; left > 0; left--) expect((await decide('approve', 'approver')).status).toBe(200);
    await decide('reject', 'operator');
    const { status, decisions } = await run.result();
    expect([status, decisions.map(({ decision }) => decision)]).toEqual(['rejected', ['unpause', 'approve', 'reject']]);
  });

  test.each([
    [{ token: {} }, 400],
    [{ token: 'x'.repeat(2000) }, 400],
    [{ request_id: { toString: 1 } }, 409],
  ])('an odd field of a decision gets its answer: %#', async (odd, status) => {
    const run = await settled(gated);
    expect((await post(at(run.id, '/decisions'), { step_id: 'a', decision: 'approve', ...odd })).status).toBe(status);
  });

  test("no start takes a lock's id, or attaches to somebody else's run", async () => {
    const plan = { ...chore, planner: 'external' };
    expect(outcome(await post('/api/runs', { plan, id: lockWorkflowId(site.taskQueue, 'a') }))).toEqual([
      400,
      'invalid_id',
    ]);
    const { id } = await settled(plan, {}, 'agent');
    expect(await post('/api/runs', { plan, id })).toMatchObject({
      status: 409,
      body: { error: { code: 'run_exists', message: expect.stringContaining('another starter') } },
    });
    expect((await post('/api/runs', { plan, id }, 'agent')).body.attached).toBe(true);
  });

  test("a decision counts once, under the caller's own name", async () => {
    const run = await settled(gated);
    const decision = { request_id: 'a@1', decision: 'approve', by: 'somebody else' };
    expect(await post(at(run.id, '/decisions'), decision, 'approver')).toMatchObject({ status: 200 });
    const again = await post(at(run.id, '/decisions'), decision);
    expect(again).toMatchObject({ status: 409, body: { accepted: false, error: { message: again.body.reason } } });
    const report = await run.result();
    expect(report).toMatchObject({ status: 'completed', started_by: { name: 'operator', verified: true } });
    expect(report.decisions[0]).toMatchObject({ by: 'approver', verified: true });
    expect((await get(at(run.id))).body).toEqual(report);
  });

  test('gives a run in parts, and answers many requests at once', async ({ expect }) => {
    const long = 'x'.repeat(20_000);
    const steps = [read('big', { value: long }), ...['g1', 'g2'].map((id) => write(id, {}, { approval: true }))];
    const run = await settled({ id: 'parts', steps, order: 'graph', output: expr('steps.big.output') });
    const part = async (rest) => (await get(at(run.id, rest))).body;
    expect(await part('/steps?limit=1')).toMatchObject({
      total: 3,
      next_offset: 1,
      steps: [{ cut: ['args', 'output'] }],
    });
    expect((await part('/steps?offset=2&values=false')).steps).toMatchObject([{ id: 'g2' }]);
    expect((await part('/steps/big')).output).toBe(long);
    expect(await part('/plan')).toMatchObject({ id: 'parts' });
    expect(await part('/requests/g1%401')).toEqual((await part('/requests'))[0]);
    const inInbox = async () => (await get('/api/inbox')).body.filter(({ run_id }) => run_id === run.id);
    await expect.poll(inInbox).toHaveLength(2);

    const answered = await post(at(run.id, '/approvals'), { pattern: 'g*', decision: 'approve' }, 'approver');
    expect(answered.body).toMatchObject({ accepted: true, answered: ['g1@1', 'g2@1'] });
    await run.result();
    expect(await part('/summary')).toMatchObject({ cut: ['output'], step_counts: { completed: 3 } });
    expect(await part('/fields/output')).toBe(long);
    expect((await part('/requests/g1%401')).error.code).toBe('unknown_request');
    expect((await part('/steps/none')).error.code).toBe('unknown_step');
  });

  test('steers a run, resumes it and deletes it', async () => {
    const run = await settled(chore);
    const status = async (rest, body?) => (await post(at(run.id, rest), body)).status;
    expect(await post(at(run.id, '/resume'))).toMatchObject({
      status: 409,
      body: { diagnostics: [{ code: 'resume' }] },
    });
    expect([await status('/pause'), await status('/unpause'), await status('/send', { event: 'go' })]).toEqual([
      200, 200, 200,
    ]);
    expect(await post(at(run.id, '/revise'), { plan: { steps: [{ id: 'b', tool: 'nope' }] } })).toMatchObject({
      status: 409,
      body: { accepted: false, diagnostics: [{ code: 'unknown_tool' }] },
    });
    expect(outcome(await site.api(tokens.operator, 'DELETE', at(run.id)))).toEqual([409, 'run_open']);
    expect(await status('/abort')).toBe(200);
    await run.result();
    const resumed = await post(at(run.id, '/resume'), { plan: { steps: [read('b')] } });
    expect(resumed).toMatchObject({ status: 200, body: { accepted: true, attached: false } });
    expect((await run.result()).status).toBe('completed');
    expect((await site.api(tokens.operator, 'DELETE', at(run.id))).body.runs).toEqual([run.id]);
  });

  test('lists by label, a page at a time', async ({ expect }) => {
    const labels = { batch: 'a=b&c' };
    for (const id of ['paged-1', 'paged-2']) await settled({ steps: [] }, { id, labels });
    const query = `/api/runs?status=&limit=1&label=${encodeURIComponent('batch=a=b&c')}`;
    await expect.poll(async () => (await get(query)).body.next_cursor).not.toBeNull();
    const first = (await get(query)).body;
    const second = (await get(`${query}&cursor=${first.next_cursor}`)).body;
    expect([first.runs[0].run_id, second.runs[0].run_id, second.next_cursor]).toEqual(['paged-2', 'paged-1', null]);
  });

  test.each(['../../private.json', 'a/summary', '100% ?#&+ é%2F', 'x/../../../healthz'])(
    'the id %s is text',
    async (id) => {
      await settled({ steps: [] }, { id });
      expect((await get(at(id))).body.run_id).toBe(id);
      expect((await get(at(id, '/events'))).body.at(-1).type).toBe('run_ended');
      expect((await site.api(null, 'GET', at(id))).status).toBe(401);
    },
  );

  test('a start with an id can be repeated', async () => {
    const body = { plan: chore, id: 'repeated' };
    expect((await post('/api/runs', body)).body.attached).toBe(false);
    expect((await post('/api/runs', body)).body.attached).toBe(true);
    expect(outcome(await post('/api/runs', { ...body, plan: gated }))).toEqual([409, 'run_exists']);
  });

  test("another task queue's run is not this server's", async () => {
    const own = await settled(chore);
    const { memo } = await site.temporal.workflow.getHandle(own.id).describe();
    const workflowId = `foreign-${site.taskQueue}`;
    const foreign = await site.temporal.workflow.start('runPlan', { workflowId, taskQueue: workflowId, memo });
    for (const rest of ['', '/summary', '/events', '/logs'])
      expect(outcome(await get(at(workflowId, rest)))).toEqual([404, 'unknown_run']);
    expect(
      (await site.api(tokens.viewer, 'GET', at(workflowId, '/events'), undefined, { accept: 'text/event-stream' }))
        .status,
    ).toBe(404);
    expect(outcome(await post(at(workflowId, '/abort')))).toEqual([404, 'unknown_run']);
    expect(outcome(await post('/api/runs', { plan: chore, id: workflowId }))).toEqual([409, 'run_exists']);
    await foreign.terminate();
  });

  test('long integers keep their digits, and __proto__ is a key like any other', async () => {
    const plan = JSON.stringify({ inputs: { v: null }, steps: [], output: expr('inputs.v') });
    const { body } = await post(
      '/api/runs',
      `{"plan": ${plan}, "inputs": {"v": [1234567890123456789, 1e16, {"__proto__": 1}]}}`,
    );
    const { output } = await site.client.get(body.run_id).result();
    expect(JSON.stringify(output)).toBe('["1234567890123456789",10000000000000000,{"__proto__":1}]');
  });
});

describe.concurrent('an agent', () => {
  test('changes its own runs, and approves nothing', async () => {
    const run = await settled(
      { steps: [...chore.steps, write('b', {}, { approval: true, needs: ['a'] })] },
      {},
      'agent',
    );
    const act = async (rest, body?) => outcome(await post(at(run.id, rest), body, 'agent'));
    expect(await act('/decisions', { step_id: 'a', decision: 'complete', output: 1 })).toEqual([200, undefined]);
    await run.wait();
    expect(await act('/decisions', { step_id: 'b', decision: 'approve' })).toEqual([403, 'needs_person']);
    expect(await act('/abort', { agent: false })).toEqual([200, undefined]);
    await run.result();
    expect(await act('/resume', { from: 'a' })).toEqual([409, 'refused']);
    expect(await act('/resume')).toEqual([200, undefined]);
  });

  test('changes no other run, even one that claims its name', async () => {
    const theirs = await settled(chore);
    const options = { taskQueue: site.taskQueue, memo: { started_by: { name: 'agent', verified: true } } };
    const workflowId = `claimed-${site.taskQueue}`;
    await site.temporal.workflow.start('runPlan', { ...options, workflowId, args: [{ plan: chore }] });
    await site.client.get(workflowId).wait();
    const acts = { decisions: { step_id: 'a', decision: 'fail' }, revise: { plan: chore }, abort: {}, resume: {} };
    for (const id of [theirs.id, workflowId]) {
      for (const [name, body] of Object.entries(acts))
        expect(outcome(await post(at(id, `/${name}`), body, 'agent'))).toEqual([403, 'not_own_run']);
      expect((await site.client.get(id).status()).decisions).toEqual([]);
    }
  });

  test('is what `agent: true` makes of an operator, and an approver gains nothing by it', async () => {
    const run = await settled(gated, { agent: true });
    expect(await run.plan()).toMatchObject({ planner: 'external' });
    const decision = { step_id: 'a', decision: 'approve', agent: true };
    expect(outcome(await post(at(run.id, '/decisions'), decision))).toEqual([403, 'needs_person']);
    expect(outcome(await post(at(run.id, '/decisions'), decision, 'approver'))).toEqual([403, 'forbidden']);
  });
});

describe.concurrent('plans', () => {
  test('a stored one is listed, checked and started by its name', async () => {
    expect((await get('/api/plans')).body).toEqual([
      {
        name: 'team/greet',
        id: 'team/greet',
        goal: 'Greet',
        inputs: [{ name: 'who', required: true, schema: { type: 'string' } }],
      },
    ]);
    expect((await get('/api/plans/team%2Fgreet')).body).toMatchObject({ valid: true, plan: { goal: 'Greet' } });
    const checked = await post('/api/validate', { plan: 'team/greet', inputs: {} }, 'viewer');
    expect(checked.body).toMatchObject({ valid: false, diagnostics: [{ code: 'missing_input' }] });
    expect((await (await settled('team/greet', { inputs: { who: 'you' } })).result()).output).toBe('you');
    expect((await get('/api/tools?search=read_file')).body).toContainEqual(expect.objectContaining({ effect: 'read' }));
  });

  test('a name is never a path', async () => {
    for (const plan of ['../private', '../private.json', 'private.json', path.join(site.root, 'private')]) {
      const [start, check] = [await post('/api/runs', { plan }), await post('/api/validate', { plan })];
      expect([start.status, start.body.diagnostics[0].code, check.body.diagnostics[0].code]).toEqual([
        400,
        'unknown_plan',
        'unknown_plan',
      ]);
      expect(outcome(await get(`/api/plans/${encodeURIComponent(plan)}`))).toEqual([404, 'unknown_plan']);
    }
  });
});

describe.concurrent('bad input', () => {
  const deep = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  test.each([
    ['a cut body', '{"plan": ', /not JSON/],
    ['a list', '[]', /JSON object/],
    ['no plan', '{}', /^plan: /],
    ['an unknown field', '{"plan": "a", "input": {}}', /"input"/],
    ['a number that overflows', '{"plan": "a", "inputs": {"n": 1e999}}', /too large/],
    ['another encoding', Buffer.from('{"plan": "é"}', 'latin1'), /UTF-8/],
    ['an id that no URL holds', '{"plan": "a", "id": ".."}', /^id: /],
    ["a trigger's id", '{"plan": "a", "id": "trigger:x"}', /trigger/],
    ['a label that is no text', '{"plan": "a", "labels": {"n": 1}}', /Labels/],
    ['an unknown tool', '{"plan": {"steps": [{"id": "a", "tool": "nope"}]}}', /unknown_tool/],
    ...[300, 2500, 100_000].map((depth) => [
      `${depth} levels`,
      `{"plan": {"steps": [], "inputs": {"v": null}}, "inputs": {"v": ${deep(depth)}}}`,
      /nest/,
    ]),
  ])('%s', async (_, body, cause) => {
    const reply = await post('/api/runs', body);
    expect(reply).toMatchObject({ status: 400, body: { error: { message: expect.stringMatching(cause) } } });
  });

  test.each([
    ['/api/runs?cursor=x', /no cursor/],
    ['/api/runs?status=done', /^status: .*completed/],
    ['/api/runs?limit=1e9', /^limit: /],
    ['/api/runs?limit=1&limit=2', /twice/],
    ['/api/runs?label=x', /KEY=VALUE/],
    ['/api/runs?since=yesterday', /age nor a date/],
    ['/api/runs?state=failed', /"state"/],
    ['/api/runs/%00', /control characters/],
    ['/api/runs/x/logs?after=!', /not a cursor/],
  ])('%s', async (route, cause) => {
    expect(await get(route)).toMatchObject({ status: 400, body: { error: { message: expect.stringMatching(cause) } } });
  });

  function open(headers) {
    const options = { method: 'POST', headers: { authorization: `Bearer ${tokens.viewer}`, ...headers } };
    return http.request(`${site.url}/api/validate`, options).on('error', () => undefined);
  }

  test('a body past the limit is refused before it is sent', async () => {
    const request = open({ 'content-length': limits.api.bodyBytes + 1 });
    request.flushHeaders();
    expect((await once(request, 'response'))[0].statusCode).toBe(413);
    request.destroy();
  });

  test('a body of unknown length is read up to the limit', async () => {
    const [small, large] = [open({}), open({})];
    const replies = Promise.all([small, large].map(async (each) => (await once(each, 'response'))[0].statusCode));
    small.write('{"plan": ');
    small.end('{"steps": []}}');
    large.write(Buffer.alloc(limits.api.bodyBytes + 1, ' '));
    expect(await replies).toEqual([200, 413]);
    large.destroy();
  });
});

test('the OpenAPI document is valid, and its schemas take what the routes take', async () => {
  const { body } = await get('/api/openapi.json');
  expect(await new Validator().validate(structuredClone(body))).toEqual({ valid: true });
  const takes = (route, value) => {
    const { schema } = body.paths[route].post.requestBody.content['application/json'];
    return new Ajv2020({ strict: false }).validate(schema, value);
  };
  expect(
    [{ plan: 'a', labels: { a: 'b' } }, {}, { plan: 'a', input: {} }].map((each) => takes('/api/runs', each)),
  ).toEqual([true, false, false]);
  const decisions = [{ step_id: 'a', decision: 'approve', by: 'x' }, { decision: 'yes' }];
  expect(decisions.map((each) => takes('/api/runs/{run_id}/decisions', each))).toEqual([true, false]);
  const names = body.paths['/api/runs'].get.parameters.map(({ name }) => name);
  expect(names.sort()).toEqual(['cursor', 'label', 'limit', 'plan', 'since', 'status']);
});
