import { expect, test } from 'vitest';
import { policyWarnings } from '../../src/catalog/policy-warnings.js';
import { node, notesScript, serve } from '../tools/mcp/catalog.js';

async function warningsOf(policy, mcp = {}) {
  const { catalog } = await serve(mcp, { config: { policy } });
  return (await policyWarnings(catalog)).map(({ path, hint }) => [path, hint]);
}

test.each([
  [{ deny: ['git.push', 'git.psuh'] }, 'policy.deny[1]', 'git.push'],
  [{ allow: 'gti.*' }, 'policy.allow[0]', 'git.*'],
  [{ deny: 'shell' }, 'policy.deny[0]', 'shell.*'],
  [{ deny: 'filesystem.wirte_*' }, 'policy.deny[0]', 'filesystem.write_*'],
  [{ approve: { tool: 'HTTP.get', when: 'args.url' } }, 'policy.approve[0]', 'http.get'],
  [{ trust: '*.comit' }, 'policy.trust[0]', '*.commit'],
  [{ trusted_output: 'git.stauts' }, 'policy.trusted_output[0]', 'git.status'],
  [{ targets: { 'git.psuh': 'remote' } }, 'policy.targets["git.psuh"]', 'git.push'],
  [{ targets: { 'http.*': ['url', 'haeders'] } }, 'policy.targets["http.*"]', 'headers'],
  [{ allow: 'lmm' }, 'policy.allow[0]', 'llm'],
])('%j gets a warning with the nearest name', async (policy, path, name) => {
  expect(await warningsOf(policy)).toEqual([[path, `Did you mean "${name}"?`]]);
});

test('entries that match a tool or a kind of step get none, even where another entry denies it', async () => {
  expect(await warningsOf({})).toEqual([]);
  expect(await warningsOf({ allow: ['llm', 'code', 'git.*'], deny: 'git.push', trust: 'http.*' })).toEqual([]);
});

test('an entry of targets that names no argument of a tool lets no more of its calls pass', async () => {
  const { catalog } = await serve(
    {},
    {
      config: {
        policy: { targets: { 'git.*': 'remote', 'http.get': ['ulr', 'query'], 'git.commit': ['mesage', 'repo_path'] } },
      },
    },
  );
  const targets = ['git.push', 'git.commit', 'http.get'].map((name) => catalog.facts(name).targets);
  expect(targets).toEqual([['remote'], undefined, ['url', 'query', 'headers', 'save_to']]);
});

test('a server that is down may have any tool, and one that is up has those that it lists', async () => {
  const mcp = { down: node('-e', 'process.exit(1)'), notes: node(notesScript) };
  const deny = ['down.erase', 'do*', '*.erase', 'notes.*', 'notes.erase_everything', 'downstairs.erase'];
  expect((await warningsOf({ deny }, mcp)).map(([path]) => path)).toEqual(['policy.deny[4]', 'policy.deny[5]']);
});

test('wrong braces in a notice get a warning with the right ones', async () => {
  const notice = (content) => ({ tool: 'filesystem.write_file', args: { path: 'notice.txt', content } });
  const notify = ['${{ event.message }} ${HOME}', 'Run ${event.run_id}', '{{ event.message }}'].map(notice);
  const { catalog } = await serve({}, { config: { notify } });
  expect(await policyWarnings(catalog)).toMatchObject([
    { code: 'wrong_braces', severity: 'warning', path: 'notify[1].args.content', hint: 'Write ${{ event.run_id }}.' },
    { code: 'wrong_braces', severity: 'warning', path: 'notify[2].args.content', hint: 'Write ${{ event.message }}.' },
  ]);
});
