import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadPlan } from '../../src/plan/index.js';
import { useProject } from '../support/project.js';

const checkout = path.join(import.meta.dirname, '../..');
const project = useProject({
  config(root) {
    for (const name of ['package.json', 'docs'])
      cpSync(path.join(checkout, name), path.join(root, name), { recursive: true });
    return {};
  },
});

async function writeReport() {
  const run = await project.client.start(await loadPlan(path.join(checkout, 'examples/checkout/plan.yaml')));
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval' });
  await run.approve('save');
  const { status, output } = await run.wait();
  expect(status).toBe('completed');
  return readFileSync(path.join(project.root, output.report), 'utf8');
}

test('the report is written with or without a git history', async () => {
  expect(await writeReport()).toMatch(/no git history[^]*- zod [^]*- docs\/plans\.md: \d+ words/);
  const identity = ['-c', 'user.name=ops', '-c', 'user.email=ops@example.com', '-c', 'commit.gpgsign=false'];
  execFileSync('git', ['init', '--quiet'], { cwd: project.root });
  execFileSync('git', [...identity, 'commit', '--allow-empty', '--message=Start'], { cwd: project.root });
  expect(await writeReport()).toMatch(/^- \w{7} Start$/m);
});
