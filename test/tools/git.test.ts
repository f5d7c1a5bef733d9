import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { failure, workspace } from './workspace.js';

async function repository(files = {}, { top = '.', empty = false } = {}) {
  const w = await workspace(files);
  vi.stubEnv('HOME', w.at('../home'));
  const git = (...args) =>
    execFileSync('git', args, { cwd: w.at(top), stdio: 'pipe' })
      .toString()
      .trim();
  git('init', '-b', 'main');
  git('config', 'user.name', 'ops');
  git('config', 'user.email', 'ops@example.com');
  if (!empty) {
    git('add', '.');
    git('commit', '-m', 'Start');
  }
  const put = (...names) => names.forEach((name) => fs.writeFileSync(w.at(name), `new ${name}\n`));
  return { ...w, git, put };
}

test('a branch is made, committed to, tagged and pushed, and undo takes back the local refs', async () => {
  const r = await repository({ old: 'x' });
  r.git('init', '--bare', '../remote.git');
  r.git('remote', 'add', 'origin', '../remote.git');
  const branched = await r.succeed('git.create_branch', { branch_name: 'notes' });
  r.put('-n', 'é *', 'é left');
  fs.rmSync(r.at('old'));
  const files = ['-n', 'old', 'é *'];
  expect(await r.output('git.status')).toEqual({ branch: 'notes', has_changes: true, files: [...files, 'é left'] });
  expect(await r.output('git.add', { files })).toEqual({ files });
  expect((await r.output('git.diff')).diff).toContain('+new é *');
  const { sha } = await r.output('git.commit', { message: '--amend\n\n# Body', files });
  expect((await r.output('git.log', { limit: 1 })).commits).toEqual([
    { sha, message: '--amend\n\n# Body', author: 'ops', date: expect.stringMatching(/^\d{4}-/) },
  ]);
  const tagged = await r.succeed('git.tag', { tag_name: 'v1', message: '-d' });
  expect(await r.output('git.push', { tags: true })).toEqual({ branch: 'notes', remote: 'origin' });
  expect(r.git('-C', '../remote.git', 'rev-parse', 'notes', 'v1^{}')).toBe(`${sha}\n${sha}`);
  for (const outcome of [tagged, tagged, branched, branched]) await r.undo(outcome);
  expect([r.git('branch'), r.git('tag')]).toEqual(['* main', '']);

  r.git('switch', '--detach');
  const switched = await r.succeed('git.checkout', { branch_name: 'notes' });
  expect(r.git('rev-parse', 'HEAD')).toBe(sha);
  await r.undo(switched);
  expect([(await r.output('git.status')).branch, r.git('branch', '--list', 'notes')]).toEqual([null, '']);
});

test('a repository with no commit works', async () => {
  const r = await repository({}, { empty: true });
  expect([await r.output('git.log'), await r.output('git.diff')]).toEqual([{ commits: [] }, { diff: '' }]);
  await r.undo(await r.succeed('git.create_branch', { branch_name: 'first' }));
  const { sha } = await r.output('git.commit', { message: 'Start', files: ['.'] });
  expect(r.git('rev-parse', 'main')).toBe(sha);
});

test('protected files are not shown, staged or committed', async () => {
  const r = await repository({ '.env': '', 'sub/.Env.test': '', 'sub/a': '' });
  r.put('.env', 'sub/.Env.test', 'sub/.env.new', 'sub/a');
  for (const repo_path of ['.', 'sub']) {
    expect((await r.output('git.diff', { repo_path })).diff.match(/^\+new.*/gm)).toEqual(['+new sub/a']);
  }
  expect((await r.output('git.status', { repo_path: 'sub' })).files).toEqual(['a']);
  expect(await r.error('git.add', { files: ['.env'] })).toEqual(failure('security', '.env'));
  await r.succeed('git.commit', { message: 'All', files: ['.'] });
  expect(r.git('show', '--name-only', '--format=')).toBe('sub/a');
  r.git('add', '.env');
  expect(await r.error('git.commit', { message: 'Staged' })).toEqual(failure('security', '.env'));
  expect(await r.error('git.status', { repo_path: '..' })).toEqual(failure('security', '".."'));
});

test('a repository above the workspace is read only as far as the workspace, and never changed', async () => {
  const r = await repository({ a: '', '../outside': '' }, { top: '..' });
  r.put('../outside');
  r.git('commit', '-am', 'Outside');
  fs.writeFileSync(r.at('../outside'), 'again');
  r.put('a');
  expect((await r.output('git.status')).files).toEqual(['a']);
  expect((await r.output('git.diff')).diff.match(/^diff.*/gm)).toEqual(['diff --git a/a b/a']);
  expect((await r.output('git.log')).commits.map(({ message }) => message)).toEqual(['Start']);
  expect(await r.error('git.commit', { message: 'x', files: ['a'] })).toEqual(failure('security', 'only read'));
});

test('a value is never more than a name', async () => {
  const r = await repository({ a: '' });
  r.put('a');
  for (const name of ['--force', '+main', 'main:other', ':main', '@{-1}', 'HEAD', '*']) {
    expect(await r.error('git.push', { branch: name })).toEqual(failure('invalid_args', name));
  }
  expect(await r.error('git.checkout', { branch_name: '-' })).toEqual(failure('invalid_args', 'branch name'));
  expect(await r.error('git.tag', { tag_name: '-d' })).toEqual(failure('invalid_args', 'tag name'));
  expect(await r.error('git.push', { remote: 'ext::true' })).toEqual(failure('tool_error', 'no remote named'));
  for (const file of ['*', ':/', '--all']) {
    expect(await r.error('git.add', { files: [file] })).toEqual(failure('tool_error', 'Cannot stage'));
  }
  expect(await r.error('git.checkout', { branch_name: 'a' })).toEqual(failure('tool_error', 'exit code 128'));
  expect(r.git('diff', '--name-only')).toBe('a');
});

test('a plain folder and a bare repository are no working trees', async () => {
  const w = await workspace();
  execFileSync('git', ['init', '--quiet', '--bare', w.at('bare')]);
  for (const repo_path of ['.', 'bare']) {
    expect(await w.error('git.log', { repo_path })).toEqual(failure('tool_error', 'is not a git repository'));
  }
});

test("reconcile finds this step's commit, and no other with the same message", async () => {
  const r = await repository();
  const args = { message: 'Same', files: ['.'] };
  r.put('a');
  const output = await r.output('git.commit', args, { key: 'mine' });
  r.put('b');
  await r.succeed('git.commit', args);
  expect(await r.reconcile('git.commit', args, { key: 'mine' })).toMatchObject({ kind: 'done', outcome: { output } });

  // The hook writes to the reflog under the step's mark, and then refuses the commit.
  fs.writeFileSync(r.at('.git/hooks/pre-commit'), '#!/bin/sh\ngit reset --soft HEAD\nexit 1', { mode: 0o755 });
  r.put('c');
  expect(await r.error('git.commit', args, { key: 'refused' })).toEqual(failure('tool_error', 'exit code 1'));
  expect(await r.reconcile('git.commit', args, { key: 'refused' })).toEqual({ kind: 'not_done' });

  r.git('reset', '--hard', 'HEAD~2');
  expect((await r.reconcile('git.commit', args, { key: 'mine' })).kind).toBe('unsure');
  expect(await r.error('git.commit', args)).toEqual(failure('tool_error', 'nothing to commit'));
  r.put('.git/index.lock');
  expect((await r.reconcile('git.commit', args)).kind).toBe('unsure');
});
