import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { useExample } from '../support/example.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const { project, start } = useExample('refunds');
const leeway = { overlapping: ['refund'], repeating: ['refund'] };

test('a bad row holds up no other', async () => {
  writeFileSync(path.join(project.root, 'mixed.csv'), 'order,cents\nZ9,100\nA1,200\nA1,200\n');
  const run = await start({ inputs: { sheet: 'mixed.csv' } });
  expect(await run.wait()).toMatchObject({ status: 'failed' });
  await agrees(
    'refunds/plan',
    'a bad row holds up no other, and the results say why it failed',
    await run.wait(),
    leeway,
  );
});
