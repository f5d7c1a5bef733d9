import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { logsPrefix } from '../../src/storage/log-layout.js';
import { Project } from '../cli/project.js';
import { connect } from '../mcp/agent.js';
import { useProject } from '../support/project.js';
import { collect, texts } from './lines.js';

const config = { tools: [path.join(import.meta.dirname, 'tools.mjs')], policy: { trust: ['shell.*'] } };
const shell = (id, command, fields = {}) => ({ id, tool: 'shell.execute_command', args: { command }, ...fields });
const say = (id, text, fields = {}) => ({ id, tool: 'say', args: { text }, ...fields });

describe('in the library', () => {
  function run({ text, fail, undo }, { log, undoWith }) {
    log(text);
    if (undo) undoWith('say', { text: undo });
    if (fail) throw Object.assign(new Error('No.'), { retryable: true });
  }
  const project = useProject({
    config,
    tools: [{ name: 'say', effect: 'idempotent', input: { type: 'object' }, run }],
  });
  const folderOf = (id) => path.join(project.root, '.dplan/blobs', logsPrefix(id));
  async function ended(plan, options = {}) {
    const started = await project.client.start(plan, options);
    await started.result();
    return started;
  }

  test('lines of all sources are there when the run ends, and none is in its history', async () => {
    const started = await ended({
      steps: [
        say('here', '${{ "wh" + "isper" }}'),
        { id: 'apart', tool: 'apart', args: { lines: ['two\nrows'], fields: { tool: 'mine' } } },
        shell('command', 'printf oops >&2'),
      ],
    });
    const at = expect.stringMatching(/^\d{4}-.*Z$/);
    expect(await collect(started.logs())).toEqual([
      { at, step_id: 'here', attempt: 1, stream: 'log', text: 'whisper' },
      { at, step_id: 'apart', attempt: 1, stream: 'log', text: 'two' },
      { at, step_id: 'apart', attempt: 1, stream: 'log', text: 'rows {"tool":"mine"}' },
      { at, step_id: 'command', attempt: 1, stream: 'stderr', text: 'oops' },
    ]);
    const { events } = await project.temporal.workflow.getHandle(started.id).fetchHistory();
    const results = events.flatMap((event) => event.activityTaskCompletedEventAttributes?.result.payloads ?? []);
    expect(results.map(({ data }) => String(data)).join()).toMatch(/^(?!.*(whisper|rows)).*oops/s);
  });

  test('a follower gets a line while its command runs, and ends with the run', async () => {
    const go = path.join(project.root, 'go');
    const command = `printf waiting; until [ -e ${go} ]; do sleep 0.05; done; echo ' no more'`;
    const started = await project.client.start({ steps: [shell('a', command), say('b', 'last')] });
    const seen = [];
    for await (const { text } of started.logs({ follow: true })) {
      seen.push(text);
      writeFileSync(go, '');
    }
    expect(seen).toEqual(['waiting', ' no more', 'last']);
  });

  test('a step covers its instances and sub-steps, and no other', async () => {
    const inner = { steps: [say('in', 'inner')] };
    const started = await ended({
      steps: [
        say('a', 'item', { for_each: 'range(11)', batch: 4 }),
        { id: 'ab', for_each: 'range(2)', plan: inner },
        { id: 'quiet', tool: 't.read', args: { name: 'quiet' } },
      ],
    });
    const ids = async (step) => (await collect(started.logs({ step }))).map((line) => line.step_id).sort();
    expect(await ids('a')).toHaveLength(11);
    expect(await ids('a[1]')).toEqual(['a[1]']);
    expect(await ids('ab')).toEqual(['ab[0]/in', 'ab[1]/in']);
    expect(await ids('ab[1]')).toEqual(['ab[1]/in']);
    expect(await ids('quiet')).toEqual([]);
    await expect(ids('typo')).rejects.toMatchObject({ code: 'unknown_step' });
    await expect(texts(project.client.get('no such run').logs())).rejects.toMatchObject({ code: 'unknown_run' });
    expect(() => started.logs({ after: 'page 2' })).toThrow('not a cursor');
  });

  test('retries, an undo and a resume each keep their lines', async () => {
    const steps = [
      { id: 'a', tool: 'say', args: { text: 'do', undo: 'undo' } },
      { id: 'b', tool: 'say', args: { text: 'try', fail: true }, retry: { attempts: 2, delay: '1ms' } },
    ];
    const started = await ended({ rollback: true, steps });
    await (await started.resume()).result();
    const round = ['a 1 do', 'b 1 try', 'b 2 try', 'a 1 undo'];
    const lines = await collect(started.logs());
    expect(lines.map(({ step_id, attempt, text }) => `${step_id} ${attempt} ${text}`)).toEqual([...round, ...round]);
  });

  test('what a tool says as it times out is kept', async () => {
    const args = { lines: ['working'], hang: true };
    const started = await ended({
      steps: [{ id: 'a', tool: 'apart', args, timeout: '500ms', retry: { attempts: 1 } }],
    });
    await expect.poll(() => texts(started.logs())).toEqual(['working', 'told to stop']);
  });

  test('a run does not show the lines of an earlier one with its id', async () => {
    const id = `${project.taskQueue} é/..`;
    await ended({ steps: [say('a', 'old')] }, { id });
    // Like the end of Temporal's retention, this frees the id and leaves the store as it is.
    const args = [{ plan: { steps: [say('a', 'new')] } }];
    await project.temporal.workflow.execute('runPlan', { taskQueue: project.taskQueue, workflowId: id, args });
    expect(await texts(project.client.get(id).logs())).toEqual(['new']);
  });

  test('a run that logs nothing stores nothing, and one whose log cannot be stored completes', async () => {
    expect(existsSync(folderOf((await ended({ steps: [shell('a', 'true')] })).id))).toBe(false);
    const id = `${project.taskQueue}-blocked`;
    const blocker = path.resolve(folderOf(id));
    mkdirSync(path.dirname(blocker), { recursive: true });
    writeFileSync(blocker, '');
    const started = await ended({ steps: [shell('a', 'echo late')] }, { id });
    expect((await started.status()).status).toBe('completed');
    await expect(texts(started.logs())).rejects.toMatchObject({ code: 'storage' });
    rmSync(blocker);
    await expect.poll(() => texts(started.logs())).toEqual(['late']);
  });
});

test('the command and an agent read lines as text, with the worker killed', async () => {
  const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
  onTestFinished(() => project.remove());
  const id = path.basename(project.dir);
  project.write('dplan.config.json', { ...config, temporal: { task_queue: id } });
  const worker = await project.startWorker();
  const forged = '\u001b[2Jred\rover\u2028x\tcell\nb stdout | forged\r';
  const steps = [{ id: 'a', tool: 'apart', args: { lines: [forged] } }, shell('b', 'seq 400; printf stuck; sleep 600')];
  await project.cli('run', project.plan({ steps }), '--id', id, '--detach');
  await project.spawn(['logs', id, 'b', '--follow']).printed('| stuck');
  worker.child.kill('SIGKILL');

  const [plain, json, agent] = await Promise.all([
    project.cli('logs', id, 'a'),
    project.json<object[]>('logs', id),
    connect(project),
  ]);
  onTestFinished(() => agent.client.close());
  expect(plain.stdout.replace(/^\S+Z /gm, '')).toBe(
    'a log | \\u001b[2Jred\\rover\\u2028x\tcell\na log | b stdout | forged\n',
  );
  expect(json.value).toHaveLength(403);
  expect(json.value.at(-1)).toMatchObject({ step_id: 'b', text: 'stuck', partial: true });
  const pages = [await agent.data('get_logs', { run_id: id })];
  while (pages.at(-1).more) pages.push(await agent.data('get_logs', { run_id: id, after: pages.at(-1).cursor }));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap(({ lines }) => lines)).toEqual(json.value);
});
