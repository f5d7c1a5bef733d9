import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../src/limits.js';
import { failure, workspace } from './workspace.js';

const [read, list, write, create, remove] = 'read_file list_directory write_file create_file delete_file'
  .split(' ')
  .map((name) => `filesystem.${name}`);

function tree(entry) {
  const stats = fs.lstatSync(entry);
  if (stats.isSymbolicLink()) return fs.readlinkSync(entry);
  if (stats.isFile()) return [stats.mode, fs.readFileSync(entry, 'hex')];
  return [stats.mode, fs.readdirSync(entry).map((name) => [name, tree(path.join(entry, name))])];
}

test('a write goes through a link, keeps the mode, and leaves an open reader the old content', async () => {
  const w = await workspace({ 'run.sh': 'old' });
  fs.chmodSync(w.at('run.sh'), 0o751);
  fs.symlinkSync('run.sh', w.at('link'));
  const reader = await fs.promises.open(w.at('run.sh'));
  expect(await w.output(write, { path: 'link', content: 'né' })).toEqual({ path: 'link' });
  expect(await reader.readFile('utf8').finally(() => reader.close())).toBe('old');
  expect([tree(w.at('link')), tree(w.at('run.sh'))]).toEqual(['run.sh', [0o100751, '6ec3a9']]);
  expect((await w.output(read, { path: w.at('link') })).content).toBe('né');
});

test.each([
  [write, { path: 'd/bytes', content: 'AAE=', encoding: 'base64' }],
  [write, { path: 'new/deep/file', content: 'x' }],
  [write, { path: 'd/dangling', content: 'x' }],
  [create, { path: 'new/deep', is_dir: true }],
  [create, { path: 'd/empty/file' }],
  [remove, { path: 'd' }],
  [remove, { path: 'd/link' }],
])('undo restores all that %s changed with %j, even after a second attempt', async (tool, args) => {
  const w = await workspace({ 'd/sub/a': 'a' });
  fs.writeFileSync(w.at('d/bytes'), Buffer.alloc(5000, 0xff), { mode: 0o640 });
  fs.mkdirSync(w.at('d/empty'), 0o710);
  fs.symlinkSync('sub', w.at('d/link'));
  fs.symlinkSync('../missing/file', w.at('d/dangling'));
  const before = tree(w.at());
  await w.succeed(tool, args, { key: 'step' });
  const second = await w.succeed(tool, args, { key: 'step' });
  expect(tree(w.at())).not.toEqual(before);
  expect(JSON.stringify(second.undo).length).toBeLessThan(200);
  await w.undo(second);
  await w.undo(second);
  expect(tree(w.at())).toEqual(before);
});

test('what was there before, or was added since, outlasts an undo', async () => {
  const w = await workspace({ kept: 'text' });
  expect((await w.succeed(create, { path: 'kept' })).undo).toBeUndefined();
  const made = await w.succeed(write, { path: 'new/a', content: '' });
  fs.writeFileSync(w.at('new/b'), '');
  await w.undo(made);
  expect([fs.readFileSync(w.at('kept'), 'utf8'), fs.readdirSync(w.at('new'))]).toEqual(['text', ['b']]);
});

test('paths outside the workspace and protected paths are refused', async () => {
  const files = {
    '../outside': 'x',
    'sub/.env.local': 'x',
    values: 'x',
    'lib/t.mjs': 'export default []',
    '.git/config': '',
  };
  const w = await workspace(files, { tools: ['work/lib/t.mjs'], storage: { dir: 'work/blobs' } });
  const links = { up: '..', dangling: '../new', alias: 'sub/.env.local', '.env': 'values', repo: '.git' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, w.at(name));
  const before = tree(w.at('..'));
  const outside = ['../outside', w.at('../outside'), '../work2/a', 'up/outside', 'dangling'];
  const hidden = [...outside, 'alias', '.env', 'values', 'sub/.ENV.local', '.Dplan/a', 'BLOBS/a'];
  const readOnly = ['.git/config', 'repo/hooks/a', 'sub/.GIT', 'lib/T.mjs', 'dplan.config.json'];
  const calls = [
    ...hidden.map((path) => [read, { path }]),
    ...[...hidden, ...readOnly].map((path) => [write, { path, content: '' }]),
    ...['.', 'sub', 'lib', 'up/outside', '.env'].map((path) => [remove, { path }]),
  ];
  for (const [tool, args] of calls)
    expect(await w.error(tool, args), args.path).toEqual(failure('security', args.path));
  expect(tree(w.at('..'))).toEqual(before);
  expect((await w.output(read, { path: 'lib/t.mjs' })).content).toBe('export default []');
  expect((await w.output(list, { path: 'sub' })).entries).toEqual([]);
});

test('a listing is sorted, and sees a folder through a link', async () => {
  const w = await workspace({ 'd/b/x': '', 'd/a': '' });
  fs.symlinkSync('b', w.at('d/c'));
  const { entries } = await w.output(list, { path: 'd' });
  expect(entries.map(({ name, is_directory }) => `${name} ${is_directory}`)).toEqual(['a false', 'b true', 'c true']);
});

test('bad input is named', async () => {
  const w = await workspace({ nul: 'a\0b', huge: '', 'd/a': '' });
  fs.writeFileSync(w.at('latin'), Buffer.from([0xe9]));
  fs.truncateSync(w.at('huge'), limits.files.undoBytes + 1);
  fs.symlinkSync('loop', w.at('loop'));
  execFileSync('mkfifo', [w.at('pipe')]);
  for (const [tool, args, type, words] of [
    [read, { path: 'gone' }, 'tool_error', '"gone": it does not exist'],
    [read, { path: 'nul' }, 'tool_error', 'encoding: base64'],
    [read, { path: 'latin' }, 'tool_error', 'encoding: base64'],
    [read, { path: 'd' }, 'tool_error', 'is a folder'],
    [read, { path: 'pipe' }, 'tool_error', 'a pipe'],
    [read, { path: 'loop' }, 'tool_error', 'form a loop'],
    [read, { path: 'huge' }, 'limit', '"huge"'],
    [read, { path: 'a\0' }, 'invalid_args', 'NUL'],
    [list, { path: 'nul' }, 'tool_error', 'no folder "nul"'],
    [write, { path: 'pipe', content: '' }, 'tool_error', 'a pipe'],
    [write, { path: 'nul/a', content: '' }, 'tool_error', 'not a folder'],
    [write, { path: 'a', content: 'plain text!', encoding: 'base64' }, 'invalid_args', 'not base64'],
    [remove, { path: 'gone' }, 'tool_error', 'does not exist'],
    [remove, { path: 'huge' }, 'limit', 'undo'],
  ]) {
    expect(await w.error(tool, args)).toEqual(failure(type, words));
  }
});

async function workspaceWithSecret(value) {
  vi.stubEnv('DPLAN_TEST_KEY', value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const secrets = { key: { env: 'DPLAN_TEST_KEY', tools: ['http.*'] } };
  const w = await workspace({ 'd/a': 'plain' }, { secrets });
  const text = `${value}${value} né ?k=${encodeURIComponent(value)} [secret key] ${JSON.stringify(value)} ${value}`;
  fs.writeFileSync(w.at('d/settings'), Buffer.concat([Buffer.from(text), Buffer.from([0xff, 0])]));
  return w;
}

test.each([
  [write, { path: 'd/settings', content: 'new' }],
  [remove, { path: 'd' }],
])('%s saves a file without its secrets, and undo puts them back', async (tool, args) => {
  const w = await workspaceWithSecret('hunter2 "é"/+');
  const before = tree(w.at());
  const outcome = await w.succeed(tool, args);
  const stored = fs
    .readdirSync(w.at('../.dplan'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
    .join();
  expect(stored).toContain('né ?k=');
  expect(stored).not.toContain('hunter2');
  await w.undo(outcome);
  expect(tree(w.at())).toEqual(before);
});

test.each([
  ['hunter3', 'has changed since'],
  ['', 'is not set on this worker'],
])('with the secret now %j, undo says so and restores nothing', async (value, words) => {
  const w = await workspaceWithSecret('hunter2');
  const { undo } = await w.succeed(remove, { path: 'd' });
  vi.stubEnv('DPLAN_TEST_KEY', value);
  expect(await w.error(undo.tool, undo.args)).toMatchObject(
    failure('tool_error', `"d/settings": it held the secret "key", which was not saved with it and ${words}`),
  );
  expect(fs.existsSync(w.at('d'))).toBe(false);
});
