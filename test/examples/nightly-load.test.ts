import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { useExample } from '../support/example.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const { project, start } = useExample('nightly-load', ['--fail-page=4']);

test('a load that fails at a page writes nothing', async () => {
  const day = '2030-01-31';
  const table = path.join(project.root, `out/orders-${day}.csv`);
  const run = await start({ inputs: { day } });
  expect(await run.wait()).toMatchObject({ status: 'failed', stopped_at_step: 'pages[3]', labels: { day } });
  expect(existsSync(table)).toBe(false);
  await agrees('nightly-load/plan', 'nothing is written if the fourth page keeps failing', await run.wait());
});
