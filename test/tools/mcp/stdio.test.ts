import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../../src/config/index.js';
import { checkPlan } from '../../../src/plan/index.js';
import { isUncertain } from '../../../src/protocol/retry.js';
import { project } from '../../config/project.js';
import { node, notesScript, packaged, serve } from './catalog.js';

const notes = node(notesScript);
const patiently = { timeout: 60_000 };
const alive = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());
const diagnose = (catalog, tool) => checkPlan({ steps: [{ id: 'a', tool }] }, catalog.checkContext).diagnostics;

test('all pages are listed, and hints give the effect and the gate', async () => {
  const { catalog } = await serve({ notes });
  expect(['count', 'put', 'fail', '__proto__'].map((name) => catalog.facts(`notes.${name}`))).toMatchObject([
    { effect: 'read' },
    { effect: 'idempotent', gate: { byDefault: true } },
    { effect: 'write', gate: { byDefault: true } },
    { effect: 'write' },
  ]);
  expect(catalog.facts('notes.count').gate).toBeUndefined();
  expect(diagnose(catalog, 'notes.count')).toMatchObject([{ code: 'invalid_args' }]);
});

test('the output is the structured content, else the text, and errors fail', async () => {
  const { call, output } = await serve({ notes });
  expect(await output('notes.count', { text: 'four' })).toEqual({ letters: 4 });
  expect(await output('notes.put')).toBe('called\nput');
  expect(await call('notes.fail')).toEqual({
    kind: 'threw',
    error: { type: 'tool_error', message: 'the disk is full' },
  });
  expect((await call('notes.refuse')).error).toMatchObject({
    type: 'invalid_args',
    message: expect.stringContaining('no such note'),
  });
});

test('tools with odd names and schemas can be called', async () => {
  const { catalog, output } = await serve({ notes });
  const clashing = [...catalog.tools.keys()].find((name) => name.startsWith('notes.a_b_'));
  expect(await output(clashing)).toBe('called\na b');
  expect(await output('notes.a_b')).toBe('called\na_b');
  expect(await output('notes.notes__', { x: 1 })).toBe('called\nnotes/é');
  expect(await output('notes.__proto__')).toBe('called\n__proto__');
});

test('a cancellation reaches the server', async () => {
  const { call, output } = await serve({ notes });
  const cancel = new AbortController();
  const holding = call('notes.hold', {}, cancel.signal);
  const { held } = await output('notes.held');
  expect(held).toHaveLength(1);
  cancel.abort();
  expect(await holding).toMatchObject({ kind: 'cut_off', error: { type: 'cancelled' } });
  expect((await output('notes.held')).cancelled).toEqual(held);
});

test('a call may take longer than a minute', async () => {
  const { call, output } = await serve({ notes });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const holding = call('notes.hold');
  expect((await output('notes.held')).held).toHaveLength(1);
  vi.advanceTimersByTime(59 * 60_000);
  await output('notes.release');
  expect(await holding).toEqual({ kind: 'returned', output: 'released' });
});

test('a death during a call leaves doubt, and the next call starts the server again', async () => {
  const { call, output } = await serve({ notes });
  const { error } = await call('notes.die');
  expect(error.type).toBe('connection_error');
  expect(error.message).toMatch(/"notes".*exited with code 3.*out of ink/);
  expect(isUncertain(error)).toBe(true);
  expect(await output('notes.count', { text: 'a' })).toEqual({ letters: 1 });
});

describe('a server that does not start', () => {
  test.each([
    [{ command: 'no-such-server' }, /"bad" did not start: the command "no-such-server" was not found/],
    [node('-e', 'console.error("no key"); process.exit(2)'), /"bad".*exited with code 2.*no key/],
    [{ command: 'sh', args: ['-c', 'echo stuck >&2; sleep 100'], start_timeout: '1s' }, /"bad".*of 1s.*stuck/],
    [{ ...notes, env: { KEY: { env: 'DPLAN_UNSET' } } }, /"bad".*DPLAN_UNSET is not set/],
  ])('says why, and leaves the rest working: %#', async (bad, reason) => {
    const { catalog, call, output } = await serve({ bad, notes }, { config: { notify: [{ tool: 'bad.tell' }] } });
    expect(diagnose(catalog, 'bad.x')).toMatchObject([{ code: 'unknown_tool', hint: expect.stringMatching(reason) }]);
    expect((await call('bad.x')).error).toMatchObject({ retryable: true, message: expect.stringMatching(reason) });
    expect(await output('notes.count', { text: '' })).toEqual({ letters: 0 });
  });

  test('is tried again, and a failed restart is no doubt', async () => {
    const root = project();
    const { catalog, call } = await serve({ late: node('late.mjs') }, { root });
    expect(catalog.tools.has('late.count')).toBe(false);
    writeFileSync(path.join(root, 'late.mjs'), readFileSync(notesScript));
    await expect.poll(() => catalog.tools.has('late.count'), patiently).toBe(true);
    writeFileSync(path.join(root, 'late.mjs'), 'process.exit(1)');
    await call('late.die');
    expect((await call('late.put')).error).toMatchObject({ type: 'connection_error', retryable: true });
  });

  test('does not show what it was given from the environment', async () => {
    vi.stubEnv('NOTES_KEY', 'hush-hush');
    const bad = { command: 'sh', args: ['-c', 'echo "bad key $KEY" >&2'], env: { KEY: { env: 'NOTES_KEY' } } };
    const { catalog } = await serve({ bad });
    expect(diagnose(catalog, 'bad.x')[0].hint).toMatch(/bad key \*\*\*$/);
  });
});

describe('no process is left', () => {
  test('after the catalog is closed', async () => {
    const { catalog, output } = await serve({ notes });
    const { pids } = await output('notes.family');
    expect(pids.filter(alive)).toHaveLength(2);
    await catalog.close();
    await expect.poll(() => pids.filter(alive), patiently).toEqual([]);
  });

  test('after its owner is killed', async () => {
    const built = (file) => JSON.stringify(new URL(`../../../dist/${file}`, import.meta.url).href);
    const script = `
      import { buildCatalog } from ${built('catalog/index.js')};
      import { resolveConfig } from ${built('config/index.js')};
      const { tools } = await buildCatalog(resolveConfig(${JSON.stringify({ mcp: { notes } })}, '.'));
      console.log(JSON.stringify(await tools.get('notes.family').code.run({}, { signal: new AbortController().signal })));`;
    const owner = spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: project() });
    onTestFinished(() => void owner.kill('SIGKILL'));
    const { pids } = JSON.parse(String(await once(owner.stdout, 'data')));
    expect(pids.filter(alive)).toHaveLength(2);
    owner.kill('SIGKILL');
    await expect.poll(() => pids.filter(alive), patiently).toEqual([]);
  });
});

test('server-everything gets a clean environment and its `env`', async () => {
  vi.stubEnv('WORKER_ONLY', 'kept back');
  vi.stubEnv('PASSED_ON', 'given');
  const env = { PORT: 80, TOKEN: { env: 'PASSED_ON' } };
  const { output } = await serve({ all: { ...node(packaged('everything'), 'stdio'), env } });
  const seen = JSON.parse(await output('all.get-env'));
  expect(seen).toMatchObject({ PORT: '80', TOKEN: 'given', PATH: process.env.PATH });
  expect(seen).not.toHaveProperty('WORKER_ONLY');
  expect(await output('all.get-structured-content', { location: 'Chicago' })).toHaveProperty('temperature');
});

test('server-filesystem writes and reads, and its errors are failures', async () => {
  const root = project();
  const { catalog, call, output } = await serve({ files: node(packaged('filesystem'), '.') }, { root });
  const file = path.join(root, 'a.txt');
  await output('files.write_file', { path: file, content: 'héllo' });
  expect(await output('files.read_text_file', { path: file })).toEqual({ content: 'héllo' });
  expect((await call('files.read_text_file', { path: `${file}.gone` })).error.message).toContain('ENOENT');
  const effects = ['read_text_file', 'write_file', 'move_file'].map((name) => catalog.facts(`files.${name}`).effect);
  expect(effects).toEqual(['read', 'idempotent', 'write']);
});

test.each([
  [{ a: {} }, 'takes "command"'],
  [{ a: { command: 'x', url: 'http://localhost/mcp' } }, 'takes "command"'],
  [{ a: { url: 'localhost:9000' } }, 'http or https URL'],
  [{ 'a.b': { command: 'x' } }, 'only letters'],
])('the config refuses %j', (mcp, message) => {
  expect(() => resolveConfig({ mcp }, project())).toThrow(message);
});

test('a server may not take the name of other tools', async () => {
  await expect(serve({ git: notes })).rejects.toThrow('have the name of this server');
});
