import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { limits } from '../../src/limits.js';
import type { Report } from '../../src/protocol.js';
import { dplan, Project } from './project.js';

const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
beforeAll(async () => void (await project.startWorker()));
afterAll(() => project.remove());

/** Run ids are shared by the whole server. */
const runId = (name: string) => `${name}-${project.dir.slice(-6)}`;
const gate = (id: string) => ({ id, tool: 'echo', args: { to: 'ops' }, approval: 'Send it?' });

describe('run', () => {
  test('prints each step as it goes, then the result', async () => {
    const plan = project.plan({ steps: [{ id: 'a', tool: 'echo', args: { n: 7 } }], output: '${{ steps.a.output }}' });
    const { code, stdout } = await project.cli('run', plan);
    expect(stdout).toMatch(
      /^Started run \S+\n\S+ started +a\n\S+ completed a\n\nRun \S+ completed: 1 of 1 step.*\nResult:\n {2}n: 7\n$/,
    );
    expect(code).toBe(0);
  });

  test('types inputs by their defaults, and lets flags beat the files', async () => {
    const inputs = { text: null, n: 1, on: false, list: [], kept: 'x' };
    const plan = project.plan({ inputs, order: 'listed', steps: [], output: '${{ inputs }}' });
    const flags = ['text=1=2', 'n=4', 'on=True', 'list=[1]'].flatMap((pair) => ['--input', pair]);
    flags.push('--inputs', project.write('inputs.yaml', 'n: 2\nkept: y\n'));
    flags.push('--order', 'graph', '--concurrency', '3', '--on-failure', 'continue');
    const { value } = await project.json<Report>('run', plan, ...flags);
    expect(value.output).toEqual({ text: '1=2', n: 4, on: true, list: [1], kept: 'y' });
    const current = await project.json('status', value.run_id, '--plan');
    expect(current.value).toMatchObject({ order: 'graph', concurrency: 3, on_failure: 'continue' });
  });

  test('exits 1 on a failure and escapes its message, where status exits 0', async () => {
    const plan = project.plan({ steps: [{ id: 'a', tool: 'fail', args: { message: 'red\u001b[31m\u202e' } }] });
    const run = await project.cli('run', plan, '--id', runId('failing'));
    const status = await project.cli('status', runId('failing'));
    expect([run.code, status.code]).toEqual([1, 0]);
    for (const { stdout } of [run, status]) {
      expect(stdout).toContain('red\\u001b[31m\\u202e');
      expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    }
  });

  test("places the worker's refusal in the file", async () => {
    const { code, value } = await project.json(
      'run',
      project.write('typo.yaml', 'steps:\n  - id: a\n    tool: ecko\n'),
    );
    expect([code, value]).toMatchObject([2, { diagnostics: [{ code: 'unknown_tool', line: 3, column: 11 }] }]);
  });

  test('flushes a large report, and is quiet when the reader leaves', async () => {
    const plan = project.plan({ steps: [{ id: 'a', tool: 'repeat', args: { text: 'x', times: 200_000 } }] });
    const { value } = await project.json<Report>('run', plan);
    expect(value.steps[0]?.output).toHaveLength(200_000);
    const { child, ended } = project.spawn(['status', value.run_id, '--json']);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  });

  test('--yes approves more requests than a watch lists, and those that open later', async () => {
    const gates = Array.from({ length: limits.requestsInWatch + 5 }, (_, index) => gate(`g${index}`));
    const plan = project.plan({ steps: [...gates, { ...gate('last'), needs: ['g0'] }] });
    const { code, value } = await project.json<Report>('run', plan, '--yes');
    expect([code, value.status]).toEqual([0, 'completed']);
    expect(value.decisions.map(({ accepted }) => accepted)).toEqual(Array(gates.length + 1).fill(true));
  });

  test('Ctrl-C detaches, --timeout gives up, and the same id attaches', async () => {
    const id = runId('held');
    const plan = project.plan({ steps: [{ id: 'a', tool: 'hold', args: { file: 'go' } }] });
    const { child, printed, ended } = project.spawn(['run', plan, '--id', id]);
    await printed('started ');
    child.kill('SIGINT');
    const { code, stderr } = await ended;
    expect(code).toBe(130);
    expect(stderr).toContain(`dplan wait ${id}`);
    expect(await project.json('wait', id, '--timeout', '100ms')).toMatchObject({
      code: 3,
      value: { status: 'running' },
    });

    const again = project.spawn(['run', plan, '--id', id]);
    await again.printed('Attached to run');
    project.write('go', '');
    expect((await again.ended).code).toBe(0);
  });
});

describe('decisions', () => {
  test('a blocked run prints a command that a shell can run as it stands', async () => {
    const id = runId("-it's $HOME");
    const { code, stdout } = await project.cli('run', project.plan({ steps: [gate('a')] }), `--id=${id}`);
    expect(code).toBe(3);
    expect(stdout).toMatch(/Asks: Send it\?\n {2}Tool: echo\n {2}Arguments:\n {4}to: ops\n/);
    const command = /^ +(dplan approve .*)$/m.exec(stdout)?.[1] ?? 'false';
    const script = `dplan() { "$0" "${dplan}" "$@"; }; ${command}`;
    await promisify(execFile)('sh', ['-c', script, process.execPath], { cwd: project.dir, env: project.env });
    expect((await project.cli('wait', '--', id)).code).toBe(0);
  });

  test('reject is recorded, and a later decision is refused', async () => {
    const id = runId('rejected');
    await project.cli('run', project.plan({ steps: [gate('a')] }), '--id', id);
    expect((await project.cli('status', id, 'a')).stdout).toMatch(/Status: awaiting_approval[^]*dplan reject/);
    expect(await project.json('reject', id, 'a', '--by', 'reviewer', '--reason', 'Not today')).toMatchObject({
      code: 0,
      value: { accepted: true, reason: null },
    });
    expect(await project.json('wait', id)).toMatchObject({
      code: 1,
      value: { status: 'rejected', decisions: [{ by: 'reviewer', reason: 'Not today' }] },
    });
    expect(await project.json('approve', id, 'a')).toMatchObject({ code: 4, value: { accepted: false } });
  });

  test('wait --until done outlasts a request, and sees the abort', async () => {
    const id = runId('aborted');
    const started = await project.json('run', project.plan({ steps: [gate('a')] }), '--id', id, '--detach');
    expect(started).toMatchObject({ code: 0, value: { run_id: id } });
    const waiting = project.json('wait', id, '--until', 'done', '--timeout', '30d');
    expect((await project.cli('abort', id)).code).toBe(0);
    expect(await waiting).toMatchObject({ code: 1, value: { status: 'aborted' } });
    await expect
      .poll(async () => (await project.json('list', '--status', 'aborted')).value)
      .toMatchObject([{ run_id: id }]);
    expect((await project.cli('list')).stdout).toMatch(new RegExp(`^${id} +aborted`, 'm'));
  });

  test('an unknown run is a usage error', async () => {
    expect(await project.json('status', 'absent')).toMatchObject({
      code: 2,
      value: { error: { code: 'unknown_run' } },
    });
  });
});
