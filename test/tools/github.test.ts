import { expect, onTestFinished, test, vi } from 'vitest';
import { caller } from '../support/caller.js';
import { primaryLimit, secondaryLimit, startGithub } from '../support/github.js';

async function setUp(options = {}) {
  const github = await startGithub(options);
  vi.stubEnv('STAND_IN_TOKEN', github.token);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await github.close();
  });
  return { github, call: await caller({ github: { base_url: github.url, token_env: 'STAND_IN_TOKEN' } }) };
}
const repo = 'acme/app';
const pr = { repo, title: 'Release', body: 'Notes', head: 'topic' };
const remark = { repo, pr_number: 1, body: 'Shipped' };
const failing = (type, text) => ({ error: { type, message: expect.stringContaining(text) } });

test('list_prs reads every page', async () => {
  const { github, call } = await setUp();
  for (let n = 0; n < 231; n++) github.addPull({ state: n ? 'open' : 'closed' });
  expect(await call('github.list_prs', { repo })).toHaveProperty('output.prs.length', 230);
  expect(github.requests).toHaveLength(3);
  expect(await call('github.list_prs', { repo, state: 'closed' })).toHaveProperty('output.prs', [
    { number: 1, title: 'Change', state: 'closed', url: github.pulls[0]?.html_url },
  ]);
});

const run = (conclusion) => ({ name: 'test', status: conclusion ? 'completed' : 'queued', conclusion });
const passed = Array.from({ length: 120 }, (_, at) => ({ ...run('success'), name: `test ${at}` }));
test.each([
  ['pending', [], []],
  ['pending', [...passed, run(null)], ['success']],
  ['success', [...passed, run('skipped')], []],
  ['success', [], ['success']],
  ['failure', [...passed, run('timed_out')], ['pending']],
  ['failure', passed, ['error']],
])('get_checks joins runs and statuses: %s', async (status, runs, states) => {
  const { github, call } = await setUp();
  const statuses = states.map((state) => ({ context: 'ci', state }));
  github.checks = (ref) => (ref === 'release/1#2' ? { runs, statuses } : {});
  const outcome = await call('github.get_checks', { repo, ref: 'release/1#2' });
  expect(outcome).toHaveProperty('output.status', status);
  expect(outcome).toHaveProperty('output.checks.length', runs.length + states.length);
});

const at = (minute) => new Date(Date.UTC(2025, 0, 1, 0, minute)).toISOString();
const state = (conclusion) => ({ status: conclusion ? 'completed' : 'in_progress', conclusion });
const actions = { id: 15368, slug: 'github-actions' };
/** Workflow run N has suite N, and starts at minute 10 N. Its jobs take five minutes. */
const job = (suite, name, conclusion, more = {}) => ({
  name,
  ...state(conclusion),
  app: actions,
  check_suite: { id: suite },
  started_at: at(suite * 10),
  completed_at: conclusion && at(suite * 10 + 5),
  ...more,
});
const flow = (id, conclusion, more = {}) => ({
  id,
  name: 'CI',
  ...state(conclusion),
  workflow_id: 7,
  check_suite_id: id,
  event: 'push',
  run_started_at: at(id * 10),
  ...more,
});
const suite = (id, conclusion, more = {}) => ({
  id,
  ...state(conclusion),
  app: actions,
  created_at: at(id * 10),
  ...more,
});
const redone = [job(2, 'test', 'success'), job(1, 'test', 'failure')];

test.each([
  [
    'a cancelled run has a successor, for whichever event and with whichever names',
    {
      runs: [job(2, 'test (20)', 'success'), job(1, 'test (${{ matrix.node }})', 'cancelled')],
      workflows: [flow(2, 'success', { event: 'pull_request' }), flow(1, 'cancelled')],
    },
    ['success', 'test (20): success'],
  ],
  [
    'a cancelled run has none',
    { runs: [job(1, 'test', 'cancelled')], workflows: [flow(1, 'cancelled')] },
    ['failure', 'test: failure'],
  ],
  [
    'a failed check ran again',
    { runs: redone, workflows: [flow(2, 'success'), flow(1, 'failure')] },
    ['success', 'test: success'],
  ],
  [
    'a later run left the failed check out',
    {
      runs: [job(2, 'lint', 'success'), job(1, 'test', 'failure')],
      workflows: [flow(2, 'success'), flow(1, 'failure')],
    },
    ['failure', 'lint: success', 'test: failure'],
  ],
  [
    'a later run has not come to the failed check',
    { runs: [job(2, 'lint', 'success'), job(1, 'test', 'failure')], workflows: [flow(2, null), flow(1, 'failure')] },
    ['pending', 'lint: success', 'CI: pending'],
  ],
  [
    'two workflows have a job of one name',
    { runs: redone, workflows: [flow(2, 'success', { workflow_id: 8 }), flow(1, 'failure')] },
    ['failure', 'test: success', 'test: failure'],
  ],
  [
    'two events ran one workflow',
    { runs: redone, workflows: [flow(2, 'success', { event: 'pull_request' }), flow(1, 'failure')] },
    ['failure', 'test: success', 'test: failure'],
  ],
  [
    'one run has two jobs of one name',
    { runs: [job(1, 'test', 'failure'), job(1, 'test', 'success')], workflows: [flow(1, 'failure')] },
    ['failure', 'test: failure', 'test: success'],
  ],
  [
    'a re-run has not queued the failed job yet',
    { runs: [job(1, 'test', 'failure')], workflows: [flow(1, null, { run_started_at: at(30) })] },
    ['pending', 'test: pending'],
  ],
  [
    'an unfinished workflow is on the second page',
    {
      runs: [job(1, 'build', 'success')],
      workflows: [...Array.from({ length: 100 }, (_, n) => flow(n + 2, 'skipped', { workflow_id: 8 })), flow(1, null)],
    },
    ['pending', 'build: success', 'CI: pending'],
  ],
  [
    'a workflow failed before it had a job',
    { statuses: [{ context: 'docs', state: 'success' }], workflows: [flow(1, 'startup_failure')] },
    ['failure', 'CI: failure', 'docs: success'],
  ],
  [
    'another app checked twice, and a third uses the name',
    { runs: [...redone, job(1, 'test', null, { app: { id: 3 } })] },
    ['pending', 'test: success', 'test: pending'],
  ],
  [
    'only suites can be listed, and one of Actions is unfinished',
    { runs: [job(1, 'build', 'success')], workflows: 'forbidden', suites: [suite(1, null)] },
    ['pending', 'build: success', 'GitHub Actions: pending'],
  ],
  [
    'only suites can be listed, a check ran again, and an idle app has a suite',
    {
      runs: redone,
      workflows: 'forbidden',
      suites: [suite(1, 'failure'), suite(2, 'success'), suite(3, null, { app: { id: 3, slug: 'idle' } })],
    },
    ['success', 'test: success'],
  ],
  [
    'only suites can be listed, and two ran side by side',
    {
      runs: redone,
      workflows: 'forbidden',
      suites: [suite(1, 'failure'), suite(2, 'success', { created_at: at(10) })],
    },
    ['failure', 'test: success', 'test: failure'],
  ],
])('get_checks when %s', async (_, checks, expected) => {
  const { github, call } = await setUp();
  const sha = 'a'.repeat(40);
  github.checks = (ref) => (ref === sha ? checks : { sha, statuses: checks.statuses });
  const { output } = await call('github.get_checks', { repo, ref: 'main' });
  expect([output.status, ...output.checks.map(({ name, status }) => `${name}: ${status}`)]).toEqual(expected);
});

test('a limit on listing workflow runs is not taken for a lack of access', async () => {
  const { github, call } = await setUp();
  github.faults.push(
    { status: 200, body: { statuses: [{ id: 1, context: 'ci', state: 'success' }] } },
    secondaryLimit(7),
  );
  expect(await call('github.get_checks', { repo, ref: 'main' })).toMatchObject({ error: { type: 'rate_limit' } });
});

test('ids past 2^53 keep their digits', async () => {
  const { github, call } = await setUp();
  github.faults.push({ status: 201, raw: '{"id": 9007199254740993, "html_url": "u"}' }, { status: 204 });
  const { output, undo } = await call('github.comment_pr', remark);
  expect(output.id).toBe('9007199254740993');
  expect(await call(undo.tool, undo.args)).toMatchObject({ kind: 'returned' });
  expect(github.requests.at(-1)).toBe('DELETE /repos/acme/app/issues/comments/9007199254740993');

  const listed = (id) => `{"id": ${id}, "number": 1, "title": "t", "state": "open", "html_url": "u"}`;
  github.faults.push({ status: 200, raw: `[${listed('9007199254740992')}, ${listed('9007199254740993')}]` });
  expect(await call('github.list_prs', { repo })).toHaveProperty('output.prs.length', 2);
  github.faults.push({ status: 200, raw: '[{"id": 1' });
  expect(await call('github.list_prs', { repo })).toMatchObject(failing('connection_error', 'cut off'));
});

test('a lost pull request is found in a repository that has a new owner', async () => {
  const { github, call } = await setUp({ fullName: 'moved/app' });
  const args = { ...pr, base: 'main' };
  github.faults.push('drop');
  await call('github.create_pr', args);
  expect(await call.reconcile('github.create_pr', args)).toMatchObject({ outcome: { output: { number: 1 } } });
});

test('both kinds of rate limit say how long to wait, and another 403 is none', async () => {
  const { github, call } = await setUp();
  vi.useFakeTimers({ toFake: ['Date'], now: 1_000_000 });
  onTestFinished(() => void vi.useRealTimers());
  github.faults.push(primaryLimit(1030), secondaryLimit(7), secondaryLimit());
  github.faults.push(primaryLimit(1e9), secondaryLimit(1e9), { status: 403, body: { message: 'No' } });
  for (const retryAfterMs of [31_000, 7000, 60_000, 3_600_000, 3_600_000]) {
    expect(await call('github.comment_pr', remark)).toMatchObject({ error: { type: 'rate_limit', retryAfterMs } });
  }
  expect(await call('github.comment_pr', remark)).toMatchObject(failing('tool_error', 'STAND_IN_TOKEN'));
});

test('each write is undone, and an undo may be repeated', async () => {
  const { github, call } = await setUp();
  const outcomes = [await call('github.create_pr', pr), await call('github.comment_pr', remark)];
  expect(outcomes).toMatchObject([{ output: { number: 1 } }, { output: { id: github.comments[0]?.id } }]);
  for (const outcome of [...outcomes, ...outcomes]) {
    if (!('undo' in outcome && outcome.undo)) throw new Error('No undo');
    expect(await call(outcome.undo.tool, outcome.undo.args)).toMatchObject({ kind: 'returned' });
  }
  expect(github).toMatchObject({ pulls: [{ state: 'closed', base: { ref: 'main' } }], comments: [] });
});

test.each([
  ['github.create_pr', { ...pr, base: 'main' }, 'github.create_pr.undo'],
  ['github.comment_pr', remark, 'github.comment_pr.undo'],
])('%s finds its own lost write, and no older twin', async (tool, args, undo) => {
  const { github, call } = await setUp();
  await call('github.create_pr', { ...pr, base: 'main' }, { idempotencyKey: 'older' });
  for (let n = 0; n < 100; n++) github.addComment(1, remark.body);
  await call('github.comment_pr', remark, { idempotencyKey: 'older' });
  expect(await call.reconcile(tool, args)).toEqual({ kind: 'not_done' });
  await call('github.create_pr.undo', { repo, pr_number: 1 });

  github.faults.push('drop');
  const lost = await call(tool, args);
  expect(lost).toMatchObject({ error: { type: 'connection_error' } });
  expect(lost).not.toHaveProperty('error.retryable');
  const url = (tool === 'github.create_pr' ? github.pulls : github.comments).at(-1)?.html_url;
  expect(await call.reconcile(tool, args)).toMatchObject({ outcome: { output: { url }, undo: { tool: undo } } });
  github.faults.push({ status: 502 });
  expect(await call.reconcile(tool, args)).toMatchObject({ kind: 'unsure' });
});

test('a pull request that exists is claimed only by the step that opened it', async () => {
  const { call } = await setUp();
  const first = await call('github.create_pr', pr);
  expect(await call('github.create_pr', pr, { attempt: 2 })).toEqual(first);
  const other = await call('github.create_pr', pr, { idempotencyKey: 'other' });
  expect(other).toMatchObject(failing('tool_error', '/pull/1'));
  expect(other).not.toHaveProperty('undo');
});

test('failures name their cause and never the token', async () => {
  const { github, call } = await setUp();
  github.faults.push({ status: 500, body: { message: `Saw ${github.token}` } });
  expect(await call('github.list_prs', { repo })).toMatchObject(failing('connection_error', '[secret STAND_IN_TOKEN]'));
  expect(await call('github.list_prs', { repo: 'acme/..' })).toMatchObject(failing('invalid_args', 'repo'));
  vi.stubEnv('STAND_IN_TOKEN', undefined);
  expect(await call('github.comment_pr.undo', { repo, comment_id: 1 })).toMatchObject(
    failing('tool_error', 'set STAND_IN_TOKEN'),
  );
});

test('a 408 counts as a 5xx does, so a read is tried again and a write is in doubt', async () => {
  const { github, call } = await setUp();
  github.faults.push({ status: 408 });
  const outcome = await call('github.list_prs', { repo });
  expect(outcome).toMatchObject(failing('connection_error', '408'));
  expect(outcome).not.toHaveProperty('error.retryable');
});

test('a refused connection is retryable', async () => {
  const { github, call } = await setUp();
  await github.close();
  expect(await call('github.comment_pr', remark)).toMatchObject({ error: { retryable: true } });
});
