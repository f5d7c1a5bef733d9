import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { identify, isAlive } from '../../src/local/processes.js';
import { readState } from '../../src/local/state.js';
import { dplan, Project } from '../cli/project.js';

// The tests share one stack and its open run, since each start takes seconds.
const project = new Project({ DPLAN_TEMPORAL_CLI: inject('temporalCli'), SHOP_KEY: 'real' });
const data = path.join(project.dir, '.dplan');
project.env.XDG_CACHE_HOME = path.join(project.dir, 'cache');
const toolGiving = (value: string) =>
  `export default [{ name: 'pay', description: 'Pays', effect: 'read', input: { type: 'object' }, run: () => ${value} }];`;
project.write('tools.mjs', toolGiving('process.env.SHOP_KEY'));
project.write('mock.mjs', toolGiving('"mock"'));
const mock = { DPLAN_CONFIG: project.write('test.json', { tools: ['./mock.mjs'] }) };
const paying = (fields = {}) =>
  project.plan({ steps: [{ id: 'pay', tool: 'pay', ...fields }], output: '${{ steps.pay.output }}' });
const cli = (env: Record<string, string>, ...args: string[]) => project.spawn(args, { env }).ended;
const workerPid = () => readState(data).worker?.pid;

afterAll(async () => {
  await project.cli('down');
  await project.remove();
});

test('another config file is refused while a run is open, in whatever namespace', async () => {
  await project.cli('run', paying({ approval: true }), '--id', 'open');
  const before = workerPid();

  for (const env of [mock, { ...mock, TEMPORAL_NAMESPACE: 'tests' }]) {
    const { code, stderr } = await cli(env, 'run', paying());
    expect([code, workerPid()]).toEqual([2, before]);
    expect(stderr).toMatch(/"open" are open under dplan\.config\.json.*test\.json.*dplan up --replace/);
  }
});

test('an environment that lacks a variable uses the old worker, and is told what that misses', async () => {
  const before = workerPid();
  project.write('tools.mjs', `${toolGiving('process.env.SHOP_KEY')} // edited`);

  const { stdout, stderr } = await cli({ SHOP_KEY: '' }, 'run', paying(), '--json');

  expect([JSON.parse(stdout), workerPid()]).toMatchObject([{ output: 'real' }, before]);
  expect(stderr).toMatch(/Keeping the worker.*lacks SHOP_KEY.*tools\.mjs has changed/);
});

test('a stack that is down is not started for another config either', async () => {
  await project.cli('down');

  expect((await cli(mock, 'list')).code).toBe(2);

  expect((await project.json('down')).value).toEqual({ stopped: false });
});

test('`up --replace` insists, and with no run open any config may follow', async () => {
  expect((await cli(mock, 'up', '--replace')).stderr).toContain('test.json takes the place of dplan.config.json');
  project.write('mock.mjs', `${toolGiving('"mock"')} // edited`);
  expect((await cli(mock, 'run', paying())).stderr).toContain('Replacing the worker: mock.mjs has changed.');

  expect((await project.cli('up')).stderr).toContain('Replacing the worker: dplan.config.json takes the place of');
});

test('with triggers and no open run, a shell that lacks a secret keeps the worker too', async () => {
  await project.cli('abort', 'open');
  await project.cli('wait', 'open', '--until', 'done');
  const config = fs.readFileSync(path.join(project.dir, 'dplan.config.json'), 'utf8');
  onTestFinished(() => void project.write('dplan.config.json', config));
  const secrets = { SHOP_KEY: { tools: ['pay'] }, CHAT_URL: { tools: ['pay'] } };
  const triggers = { yearly: { plan: 'pay', schedule: { cron: '0 0 29 2 *' } } };
  project.write('dplan.config.json', { ...JSON.parse(config), secrets, triggers });
  expect((await project.cli('up')).stderr.match(/Warning: \w+ is not set/g)).toEqual(['Warning: CHAT_URL is not set']);
  const before = workerPid();

  const { stderr } = await cli({ SHOP_KEY: '' }, 'up');

  expect([stderr, workerPid()]).toEqual([
    expect.stringMatching(/Keeping the worker. Triggers.*lacks SHOP_KEY/),
    before,
  ]);
});

test('a run that opens while the new worker loads keeps its worker', async () => {
  const before = workerPid();
  const waits = "import fs from 'node:fs'; while (!fs.existsSync('go')) await new Promise((r) => setTimeout(r, 20));";
  project.write('mock.mjs', `${waits} ${toolGiving('"mock"')}`);
  const replacing = project.spawn(['up'], { env: mock });
  await replacing.printed('Replacing the worker');

  const plan = JSON.stringify({ plan: { steps: [{ id: 'nap', wait: '1h' }] } });
  const address = `127.0.0.1:${readState(data).server?.port}`;
  const start = ['--address', address, '--type', 'runPlan', '--task-queue', path.basename(project.dir)];
  execFileSync(inject('temporalCli'), ['workflow', 'start', ...start, '--workflow-id', 'late', '--input', plan]);
  await vi.waitUntil(async () => (await project.cli('list')).stdout.includes('late'), 30_000);
  project.write('go', '');

  expect([(await replacing.ended).code, workerPid()]).toEqual([2, before]);
});

test('the stack stops when its folder is removed, though another takes its place', async () => {
  const { value } = await project.json<{ pids: Record<string, number> }>('up');
  const processes = Object.values(value.pids).map(identify);

  fs.rmSync(data, { recursive: true });
  fs.mkdirSync(path.join(data, 'temporal'), { recursive: true });

  await vi.waitUntil(() => !processes.some(isAlive), 30_000);
});

const mayMount = spawnSync('unshare', ['-Urm', 'mount', '-t', 'tmpfs', 'none', project.dir]).status === 0;

test.skipIf(!mayMount)('on a full disk commands say so, `down` works, and the runs go on later', () => {
  const small = new Project({ DPLAN_TEMPORAL_CLI: inject('temporalCli'), XDG_CACHE_HOME: project.env.XDG_CACHE_HOME });
  onTestFinished(() => small.remove());
  // The mount is seen only by this shell and what it starts. The empty files use up its inodes.
  const script = `
    mount -t tmpfs -o size=32m,nr_inodes=200 none "$PWD" && cd "$PWD" || exit
    dplan() { "$0" "${dplan}" "$@" 2>&1; echo "$1 gave $?"; }
    echo '{"steps": [{"id": "a", "wait": "1ms", "approval": true}]}' > plan.json
    dplan run plan.json --id one | tail -1
    mkdir filler; cat /dev/zero > filler/0; i=0; while touch filler/$((i += 1)); do :; done
    dplan run plan.json | tail -2; dplan down; dplan list | tail -2
    rm -r filler
    dplan wait one | tail -1; dplan down | tail -1`;

  const { stdout } = spawnSync('unshare', ['-Urm', 'bash', '-c', script, process.execPath], {
    cwd: small.dir,
    env: small.env,
    encoding: 'utf8',
  });

  const full: unknown = expect.stringMatching(/^dplan: The disk that holds .*\.dplan is full\. Free some space/);
  expect(stdout.trim().split('\n')).toEqual([
    ...['run gave 3', full, 'run gave 5'],
    ...['Stopped the local stack. Its runs are kept.', 'down gave 0', full, 'list gave 5'],
    ...['wait gave 3', 'down gave 0'],
  ]);
});
