import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import type { Report, RunEvent } from '../../src/protocol.js';
import { Project } from './project.js';

const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
beforeAll(async () => void (await project.startWorker()));
afterAll(() => project.remove());

const accepted = { code: 0, value: { accepted: true, reason: null } };
const blockedRun = async (plan: unknown) => (await project.json<Report>('run', project.plan(plan))).value.run_id;

test('a request is found in the inbox, approved with changes while paused, and logged', async () => {
  const id = await blockedRun({
    steps: [{ id: 'a', tool: 'echo', args: { to: 'ops', n: 1 }, approval: 'Send\u001b[2J it?' }],
    output: '${{ steps.a.output }}',
  });
  const following = project.spawn(['events', id, '--follow']);
  await following.printed('request_opened');
  await expect.poll(async () => (await project.cli('inbox')).stdout).toMatch(/a@1 +approval .* Send\\u001b\[2J it\?/);
  expect(await project.json('pause', id)).toEqual(accepted);
  expect(await project.json('approve', id, 'a@1', '--args', '{"n": 2}', '--by', 'reviewer')).toEqual(accepted);
  expect(await project.json('unpause', id)).toEqual(accepted);

  const lines = (await following.ended).stdout.trimEnd().split('\n');
  const events = lines.map((line) => JSON.parse(line) as RunEvent);
  expect(events.filter(({ type }) => type === 'decision')).toMatchObject([
    { decision: 'pause' },
    { decision: 'modify', by: 'reviewer' },
    { decision: 'unpause' },
  ]);
  expect((await project.json('events', id)).value).toEqual(events);
  expect((await project.json<Report>('status', id)).value.output).toEqual({ to: 'ops', n: 2 });
});

test('resolve answers a task and an escalation', async () => {
  const id = await blockedRun({
    order: 'graph',
    on_failure: 'escalate',
    steps: [
      { id: 'ask', task: 'Count them', expect: ['n'] },
      { id: 'broken', tool: 'fail', args: { message: 'No.' } },
    ],
  });
  expect((await project.cli('resolve', id, 'ask', '--output', '{}')).code).toBe(4);
  expect(await project.json('resolve', id, 'ask', '--output', '{"n": 3}')).toEqual(accepted);
  expect(await project.json('resolve', id, 'broken', '--retry')).toEqual(accepted);
  await project.cli('wait', id);
  expect(await project.json('resolve', id, 'broken@2', '--accept')).toEqual(accepted);
  expect((await project.json<Report>('wait', id)).value).toMatchObject({
    status: 'completed',
    steps: [{ output: { n: 3 } }, { attempts: 2 }],
  });
});

test.each([
  [['approve', '--args', '{n: 1}'], 4, /not a JSON object/],
  [['approve', '--args', '[]'], 4, /not a JSON object/],
  [['resolve', '--output', 'done'], 4, /not JSON/],
  [['resolve', '--output', '1e999'], 4, /too large/],
  [['resolve'], 2, /exactly one/],
  [['resolve', '--output', '1', '--fail'], 2, /exactly one/],
])('%j is refused before anything is sent', async (args, exit, message) => {
  const { code, stderr } = await project.cli(...args, 'run', 'step');
  expect(code).toBe(exit);
  expect(stderr).toMatch(message);
});

test('a run is found by its label, shows who started it, and has its approvals answered by a pattern', async () => {
  const plan = project.plan({ id: 'refunds', steps: [{ id: 'pay', tool: 'echo', for_each: [1, 2], approval: true }] });
  const label = ['--label', 'note=a=b\u001b[2J'];
  const { run_id: id } = (await project.json<Report>('run', plan, ...label)).value;

  const listed = async () => (await project.cli('list', ...label, '--plan', 'refunds', '--since', '1h')).stdout;
  await expect.poll(listed).toMatch(/^RUN .*LABELS\n.*refunds +note=a=b\\u001b\[2J\n$/);
  expect((await project.cli('status', id)).stdout).toMatch(/\nStarted by .+\nLabels note=a=b\\u001b\[2J\n/);
  expect((await project.cli('approve', id, 'pay[*]')).stdout).toMatch(/^Approved pay\[0]@1\n.*\nApproved 2 requests/);
  expect(await project.json('reject', id, 'pay[*]')).toMatchObject({ code: 4, value: { answered: [] } });
});
