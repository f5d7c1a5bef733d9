import { cpSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadPlan, readDocumentFile } from '../../src/plan/index.js';
import { judgment, useModels } from '../support/models.js';
import { useProject } from '../support/project.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const folder = path.join(import.meta.dirname, '../../examples/research');
const models = useModels();
const project = useProject({
  async config(root) {
    cpSync(path.join(folder, 'sources'), path.join(root, 'sources'), { recursive: true });
    const { value } = await readDocumentFile(path.join(folder, 'dplan.config.yaml'));
    const { base_url, api_key_env } = models.entry();
    return { ...value, models: { default: { ...value.models.default, base_url, api_key_env } } };
  },
});

test('the report is researched in parallel, judged, and written once it is approved', async () => {
  let bothAsked;
  const together = new Promise((resolve) => (bothAsked = resolve));
  models.script(
    '{"questions": ["Why?", "What next?"]}',
    () => together.then(() => 'Memory runs out.'),
    () => (bothAsked(), 'Paging takes three days.'),
    'A first draft',
    judgment('retry', 0.9, 'Name the sources'),
    '# Page the export',
    judgment('accept'),
  );
  const report = path.join(project.root, 'report.md');
  const run = await project.client.start(await loadPlan(path.join(folder, 'plan.yaml')));
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval', metrics: { tokens: 840 } });
  expect(existsSync(report)).toBe(false);
  expect(models.requests[1].text).toContain('4.1 million rows');
  expect(models.requests[5].text).toMatch(/Memory runs out[^]*Name the sources/);

  await run.approve('write');
  expect(await run.result()).toMatchObject({ status: 'completed', output: 'report.md' });
  await agrees('research/plan', 'a draft that the judge sends back is written again', await run.wait(), {
    overlapping: ['sources'],
  });
  expect(readFileSync(report, 'utf8')).toBe('# Page the export');
});
