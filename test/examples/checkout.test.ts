import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadPlan } from '../../src/plan/index.js';
import { useProject } from '../support/project.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const checkout = path.join(import.meta.dirname, '../..');
const project = useProject({
  config(root) {
    for (const name of ['package.json', 'docs'])
      cpSync(path.join(checkout, name), path.join(root, name), { recursive: true });
    return {};
  },
});

async function writeReport(check) {
  const run = await project.client.start(await loadPlan(path.join(checkout, 'examples/checkout/plan.yaml')));
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval' });
  await run.approve('save');
  const report = await run.wait();
  expect(report.status).toBe('completed');
  await check?.(report);
  return readFileSync(path.join(project.root, report.output.report), 'utf8');
}

test('the report is written with or without a git history', async () => {
  const text = await writeReport(async (report) => {
    await agrees('checkout/plan', 'the report is written without a git history', report, {
      overlapping: ['manifest', 'docs', 'history', 'pages'],
    });
  });
  expect(text).toMatch(/no git history[^]*- zod [^]*- docs\/guides\/plans\.md: \d+ words/);
  const identity = ['-c', 'user.name=ops', '-c', 'user.email=ops@example.com', '-c', 'commit.gpgsign=false'];
  execFileSync('git', ['init', '--quiet'], { cwd: project.root });
  execFileSync('git', [...identity, 'commit', '--allow-empty', '--message=Start'], { cwd: project.root });
  expect(await writeReport()).toMatch(/^- \w{7} Start$/m);
});
