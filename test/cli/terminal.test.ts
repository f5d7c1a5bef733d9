import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, inject, test } from 'vitest';
import type { Report } from '../../src/protocol.js';
import { Project } from './project.js';
import { lacksTmux, Terminal } from './tmux.js';

const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
afterAll(() => project.remove());

const gate = (id: string, args: object = { to: 'ops' }) => ({ id, tool: 'echo', args, approval: `Send ${id}?` });

describe.skipIf(lacksTmux)('on a terminal', () => {
  let terminal: Terminal;
  let runs = 0;
  beforeAll(async () => void (await project.startWorker()));
  beforeEach(() => void (terminal = new Terminal(project)));
  afterEach(() => terminal.close());

  function run(plan: object, env = '') {
    const id = `tty${++runs}-${project.dir.slice(-6)}`;
    terminal.start(`run ${project.plan(plan)} --id ${id}`, env);
    return id;
  }
  const report = async (id: string) => (await project.json<Report>('status', id)).value;

  test('approves, edits and rejects, with control characters escaped and a cut value offered whole', async () => {
    const args = { body: `${'line\n'.repeat(30)}the end`, to: 'a\u001b[2J\u202eb' };
    const id = run({ steps: [gate('a', args), gate('b', { to: 'ops', n: 1 }), gate('c')] }, 'VISUAL="sed -i s/1/2/"');
    await terminal.shows(/cut here.*\n.*to: "a\\e\[2J\\u202eb"/);
    expect(terminal.text()).not.toContain('the end');
    await terminal.choose('Show all');
    await terminal.shows('the end');
    await terminal.choose('Approve');
    await terminal.shows('decision on b@1');
    await terminal.choose('Edit the arguments');
    await terminal.choose('to:');
    await terminal.shows('ops█');
    terminal.type('-team');
    await terminal.choose('Edit the arguments');
    await terminal.choose('All of them');
    await terminal.shows('Edited by you: to, n');
    await terminal.choose('Approve as edited');
    await terminal.shows('decision on c@1');
    await terminal.choose('Reject');
    await terminal.shows('Reason to reject');
    terminal.type('not today');
    await terminal.shows('exit 1, restored');
    const { steps, decisions } = await report(id);
    expect(steps.map((step) => step.output)).toEqual([args, { to: 'ops-team', n: 2 }, null]);
    expect(decisions.at(-1)).toMatchObject({ request_id: 'c@1', decision: 'reject', reason: 'not today' });
  });

  test('asks again after a refused result, and settles an escalation', async () => {
    const task = { id: 't', task: 'Count them', expect: { type: 'number' } };
    const id = run({ on_failure: 'escalate', steps: [task, { id: 'f', tool: 'fail', args: { message: 'boom' } }] });
    await terminal.choose('Hand in a result');
    await terminal.shows('Output (JSON');
    terminal.type('many');
    await terminal.shows('Refused');
    await terminal.choose('Hand in a result');
    await terminal.shows('"many"█');
    terminal.press('C-u');
    terminal.type('7');
    await terminal.shows('message: boom');
    await terminal.choose('Accept');
    await terminal.shows('exit 0, restored');
    expect((await report(id)).steps[0]?.output).toBe(7);
  });

  test('drops a prompt that is answered elsewhere or expires, and detaches on Ctrl-C in one', async () => {
    const expiring = { ...gate('b'), optional: true, approval: { message: 'Soon?', timeout: '8s' } };
    const id = run({
      order: 'graph',
      steps: [gate('a'), { ...expiring, needs: ['a'] }, { ...gate('c'), needs: ['a'] }],
    });
    await terminal.shows('● Decide later');
    await project.cli('approve', id, 'a', '--by', 'reviewer');
    await terminal.shows('a@1 was answered elsewhere: approve by reviewer');
    await terminal.shows(/b@1 .*expired[^]*decision on c@1/);
    terminal.press('C-c');
    await terminal.shows(/Detached[^]*exit 130, restored/);
    expect(terminal.text()).not.toContain('○');
    expect((await report(id)).requests.map((request) => request.id)).toEqual(['c@1']);
  });

  test('redraws cleanly after a resize, takes no keys typed ahead, and exits 3 when all is put off', async () => {
    const held = { id: `held-${'x'.repeat(30)}`, tool: 'hold', args: { file: 'go' } };
    const id = run({ steps: [held, gate('a')] });
    await terminal.shows(/in_progress.*hold\n.*a +pending/);
    terminal.press('Down', 'Enter', 'Enter');
    // A frame for the old width does not reach the top of the one that was rewrapped.
    await terminal.narrow(40, () => terminal.shows(/▸[^]*▸/));
    await terminal.shows(/^[^▸]*\n▸ held-x+…x+ +in_progress.{0,9}\n· a +pending.*\n.*\n.*0\/2.*\n+$/);
    expect(terminal.text()).toContain('\n39\n40\n');
    project.write('go', '');
    await terminal.choose('Decide later');
    await terminal.shows('exit 3, restored');
    expect((await report(id)).decisions).toEqual([]);
  });

  test('detaches on Ctrl-C in the live view', async () => {
    run({ steps: [{ id: 'nap', wait: '1h' }] });
    await terminal.shows(/nap +in_progress/);
    terminal.press('C-c');
    await terminal.shows(/Detached[^]*exit 130, restored/);
  });
});

test.skipIf(lacksTmux)('a worker that is started again is told of above the live view', async ({ onTestFinished }) => {
  const local = new Project();
  local.write('dplan.config.json', { tools: ['./tools.mjs'], temporal: { heartbeat_timeout: '3s' } });
  const terminal = new Terminal(local);
  onTestFinished(async () => {
    terminal.close();
    await local.cli('down');
    await local.remove();
  });
  const { pids } = (await local.json('up')).value;
  terminal.start(`run ${local.plan({ steps: [{ id: 'held', tool: 'hold', args: { file: 'go' } }] })}`);
  await terminal.shows(/held +in_progress/);
  process.kill(pids.worker, 'SIGKILL');
  local.write('go', '');
  await terminal.shows('exit 0, restored');
  expect(terminal.text()).toContain('Starting the worker.');
  expect(terminal.text()).not.toContain('in_progress');
});
