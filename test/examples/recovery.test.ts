import path from 'node:path';
import { expect, test } from 'vitest';
import { loadPlan, readDocumentFile } from '../../src/plan/index.js';
import { useProject } from '../support/project.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const folder = path.join(import.meta.dirname, '../../examples/recovery');
const project = useProject({
  async config() {
    const { value } = await readDocumentFile(path.join(folder, 'dplan.config.yaml'));
    return { ...value, tools: value.tools.map((file) => path.join(folder, file)) };
  },
});

test('the planner moves the download to another mirror, and the run completes', async () => {
  const run = await project.client.start(await loadPlan(path.join(folder, 'plan.yaml')));
  expect(await run.wait()).toMatchObject({
    status: 'completed',
    output: 'Installed cache/south/parser-2.1.0.tgz',
    revisions: [{ revision: 1 }, { by: 'planner', added: [], changed: ['download'], dropped: [] }],
    metrics: { replans: 1, attempts: 4 },
  });
  await agrees('recovery/plan', 'the planner moves the download to the next mirror', await run.wait());
});
