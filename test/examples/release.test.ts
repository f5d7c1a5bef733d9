import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { loadPlan, readDocumentFile } from '../../src/plan/index.js';
import { startGithub } from '../support/github.js';
import { useProject } from '../support/project.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const folder = path.join(import.meta.dirname, '../../examples/release');
const github = await startGithub();
afterAll(() => github.close());

const manifest = (version) =>
  `{\n  "version": "${version}",\n  "scripts": { "test": "! grep -q [b]roken package.json" }\n}\n`;
let clone;
const git = (...args) => execFileSync('git', args, { cwd: clone, encoding: 'utf8', stdio: 'pipe' }).trim();
const onRemote = (...args) => git('--git-dir=../origin.git', ...args);

const project = useProject({
  async config(root) {
    vi.stubEnv('GITHUB_TOKEN', github.token);
    vi.stubEnv('HOME', root);
    writeFileSync(path.join(root, '.npmrc'), 'update-notifier=false\n');
    writeFileSync(path.join(root, '.gitconfig'), '[user]\nname = ops\nemail = ops@example.com\n');
    mkdirSync((clone = path.join(root, 'clone')));
    writeFileSync(path.join(clone, 'package.json'), manifest('1.0.0'));
    git('init', '--bare', '../origin.git');
    git('init', '--initial-branch=main');
    git('remote', 'add', 'origin', '../origin.git');
    git('add', '.');
    git('commit', '--message=Start');
    git('push', 'origin', 'main');
    const { value } = await readDocumentFile(path.join(folder, 'dplan.config.yaml'));
    return { ...value, workspace: 'clone', github: { base_url: github.url } };
  },
});

beforeEach(() => void git('switch', 'main'));

const checksEnd = (conclusion) => () => ({ runs: [{ name: 'ci', status: 'completed', conclusion }] });

async function release(version) {
  const plan = await loadPlan(path.join(folder, 'plan.yaml'));
  return project.client.start(plan, { inputs: { repo: github.repo, version } });
}

async function releaseApproved(version) {
  const run = await release(version);
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval', requests: [{ step_id: 'push' }] });
  expect(onRemote('branch', '--list', `release/${version}`)).toBe('');
  await run.approve('push');
  return run.wait();
}

function expectNoTrace(version) {
  expect(git('status', '--short', '--branch')).toBe('## main');
  expect(readFileSync(path.join(clone, 'package.json'), 'utf8')).toBe(manifest('1.0.0'));
  expect([git, onRemote].map((run) => run('branch', '--list', `release/${version}`))).toEqual(['', '']);
}

test('one approval leads to a pushed branch and an open pull request', async () => {
  github.checks = vi.fn(checksEnd('success'));
  const report = await releaseApproved('1.1.0');
  expect(report).toMatchObject({ status: 'completed', output: github.pulls.at(-1)?.html_url });
  await agrees('release/plan', 'one approval leads to an open pull request', report);
  expect(github.pulls.at(-1)).toMatchObject({ state: 'open', head: { ref: 'release/1.1.0' }, base: { ref: 'main' } });
  expect(onRemote('show', 'release/1.1.0:package.json')).toBe(manifest('1.1.0').trim());
  expect(github.checks).toHaveBeenCalledWith(onRemote('rev-parse', 'release/1.1.0'));
});

test('failed checks close the pull request and take the branch back', async () => {
  github.checks = checksEnd('failure');
  const report = await releaseApproved('1.2.0');
  expect(report).toMatchObject({ status: 'failed', stopped_at_step: 'verdict' });
  await agrees('release/plan', 'failed checks close the pull request and take the branch back', report);
  expect(github.pulls.at(-1)).toMatchObject({ state: 'closed', head: { ref: 'release/1.2.0' } });
  expectNoTrace('1.2.0');
});

test('failed tests undo the edit and the branch, and nothing is asked', async () => {
  const report = await (await release('1.3.0-broken')).wait();
  expect(report).toMatchObject({ status: 'failed', stopped_at_step: 'test' });
  await agrees('release/plan', 'failed tests undo the edit and the branch, and nobody is asked', report);
  expectNoTrace('1.3.0-broken');
});
