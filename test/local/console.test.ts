import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { loadConfig } from '../../src/config/index.js';
import { limits } from '../../src/limits.js';
import { identify, isAlive, stopProcess } from '../../src/local/processes.js';
import { readState, updateState } from '../../src/local/state.js';
import { signInLink } from '../../src/server/sign-in/link.js';
import { Project } from '../cli/project.js';
import { Browser } from '../server/browser.js';

// The tests share one stack, since each start takes seconds.
const project = new Project({ DPLAN_TEMPORAL_CLI: inject('temporalCli') });
const data = path.join(project.dir, '.dplan');
project.env.XDG_CACHE_HOME = path.join(project.dir, 'cache');
const squatter = net.createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
await once(squatter, 'listening');
const taken = `127.0.0.1:${squatter.address().port}`;
const configure = ({ server = {}, ...more } = {}) =>
  project.write('dplan.config.json', { server: { listen: taken, ...server }, ...more });
const origin = () => `http://127.0.0.1:${readState(data).console?.port}`;
const me = { name: os.userInfo().username, role: 'operator', groups: [] };
const browser = new Browser();

afterAll(async () => {
  squatter.close();
  await project.cli('down');
  await project.remove();
});

test('the first run starts it on a free port, and a notice links to it', async () => {
  const tool = 'filesystem.write_file';
  configure({ notify: [{ on: 'request', tool, args: { path: 'notice', content: '${{ event.url }}' } }] });
  const plan = project.plan({ steps: [{ id: 'a', wait: '1ms', approval: true }] });
  const { value } = await project.json('run', plan, '--id', 'one');
  const notice = path.join(project.dir, 'notice');
  await vi.waitUntil(() => fs.existsSync(notice) && fs.statSync(notice).size > 0, 30_000);
  expect(fs.readFileSync(notice, 'utf8')).toBe(
    `${origin()}/runs/one/requests/${encodeURIComponent(value.requests[0].id)}`,
  );
  expect(origin()).not.toContain(taken);
  await project.cli('approve', 'one', 'a');
});

test('the link of `up` signs the OS user in for a while, and their requests count as use', async () => {
  const { value } = await project.json('up');
  expect(value.pids.console).toBe(readState(data).console?.pid);
  fs.rmSync(path.join(data, 'used'));
  expect(await browser.me(origin())).toBe(401);
  expect((await browser.send(value.console_url)).next).toBe(`${origin()}/`);
  expect(fs.existsSync(path.join(data, 'used'))).toBe(false);
  expect(await browser.me(origin())).toEqual(me);
  expect(fs.existsSync(path.join(data, 'used'))).toBe(true);
  expect(fs.readFileSync(path.join(data, 'console.log'), 'utf8')).not.toContain(new URL(value.console_url).search);

  const config = await loadConfig({ cwd: project.dir });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - limits.signIn.linkMs - 1000 });
  const old = await signInLink(config, origin()).finally(() => vi.useRealTimers());
  expect([(await new Browser().send(old)).status, (await browser.send(old)).status]).toEqual([401, 303]);
});

test('`open` revives it on its port, and gives a browser the link to a run', async () => {
  const before = origin();
  await stopProcess(readState(data).console, 'SIGKILL');
  const opener = path.join(project.dir, project.write('opener', '#!/bin/sh\necho "$1" > draft; mv draft opened\n'));
  fs.chmodSync(opener, 0o755);
  const env = { BROWSER: opener, DISPLAY: '', WAYLAND_DISPLAY: '', XDG_CURRENT_DESKTOP: 'X-Generic' };
  const { stdout } = await project.spawn(['open', 'a/b c'], { env }).ended;
  await vi.waitUntil(() => fs.existsSync(path.join(project.dir, 'opened')), 30_000);
  expect(fs.readFileSync(path.join(project.dir, 'opened'), 'utf8')).toBe(stdout);
  expect((await new Browser().send(stdout.trim())).next).toBe(`${before}/runs/a%2Fb%20c`);
  expect(await browser.me(before)).toEqual(me);
});

test('`serve` says that the stack has its port, and serves on another until SIGTERM', async () => {
  const refused = await project.cli('serve', '--listen', new URL(origin()).host);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("the local stack's own server")]);
  const server = project.spawn(['serve', '--listen', '127.0.0.1:0', '--json']);
  const { url, pid } = JSON.parse(String(await once(server.child.stdout, 'data')));
  expect([pid, await browser.me(url)]).toEqual([server.child.pid, 401]);
  server.child.kill('SIGTERM');
  expect((await server.ended).code).toBe(0);
});

test('it ends once its record is dropped, as release 0.1.0 drops it', async () => {
  const served = readState(data).console;
  updateState(data, { console: undefined });
  await vi.waitUntil(() => !isAlive(served), 30_000);
  expect((await project.cli('list')).code).toBe(0);
  expect(isAlive(readState(data).console)).toBe(true);
});

test('it follows the config, and if it cannot start only `open` fails', async () => {
  configure({ server: { key_env: 'UNSET_KEY' } });
  const up = await project.cli('up', '--json');
  expect([up.code, up.stderr]).toEqual([0, expect.stringContaining('UNSET_KEY is empty or not set')]);
  const { console_url, pids } = JSON.parse(up.stdout);
  expect([console_url, Object.keys(pids)]).toEqual([null, ['server', 'worker']]);
  expect((await project.cli('run', project.plan({ steps: [] }))).code).toBe(0);
  expect(await project.json('open')).toMatchObject({
    code: 5,
    value: { error: { message: expect.stringContaining('UNSET_KEY') } },
  });
});

test('a webhook keeps an idle stack up, until `down`', async () => {
  onTestFinished(() => void delete project.env.DPLAN_IDLE_SECONDS);
  Object.assign(project.env, { DPLAN_IDLE_SECONDS: '0.1', HOOK_SECRET: 'h'.repeat(32) });
  const webhook = { scheme: 'token', secret_env: 'HOOK_SECRET' };
  configure({ triggers: { go: { webhook, send: { run: 'one', event: 'go' } } } });
  const processes = Object.values((await project.json('up')).value.pids).map(identify);
  // That nothing happens has no event to wait for.
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(processes.map(isAlive)).toEqual([true, true, true]);
  await project.cli('down');
  expect(processes.map(isAlive)).toEqual([false, false, false]);
});
