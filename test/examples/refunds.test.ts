import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { useExample } from '../support/example.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
// Below the config's rate, so that some calls are refused.
const { project, start, sawLines } = useExample('refunds', ['--limit=4']);
const leeway = { overlapping: ['refund'], repeating: ['refund'] };
const rowsOf = (file) => readFileSync(path.join(project.root, file), 'utf8').trimEnd().split(/\r?\n/).slice(1);

test('every refund is paid once through the rate limit, and the large ones only when approved', async () => {
  const sheet = rowsOf('refunds.csv');
  const payments = sheet.map((row) => row.replace(',', ': refunded '));
  const isLarge = (line) => Number(line.split(' ').at(-1)) > 20_000;
  const run = await start();
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval' });
  expect((await sawLines(17, /refunded/)).toSorted()).toEqual(payments.filter((line) => !isLarge(line)));
  expect(await sawLines(1, /^chat/)).toEqual([expect.stringContaining('3 approvals')]);

  expect((await run.approveAll('refund[*]')).answered).toHaveLength(3);
  const { status, output } = await run.wait();
  expect(status).toBe('completed');
  await agrees('refunds/plan', 'once they are approved, the whole sheet is paid', await run.wait(), leeway);
  expect((await sawLines(20, /refunded/)).toSorted()).toEqual(payments);
  expect(await sawLines(0, /: 429$/)).not.toEqual([]);
  expect(rowsOf(output.results)).toEqual(sheet.map((row) => expect.stringMatching(`^${row},completed,re_\\d+,$`)));
});

test('a bad row holds up no other, and a row that is sent again is not paid again', async () => {
  writeFileSync(path.join(project.root, 'mixed.csv'), 'order,cents\nZ9,100\nA1,200\nA1,200\n');
  const run = await start({ inputs: { sheet: 'mixed.csv' } });
  expect(await run.wait()).toMatchObject({ status: 'failed' });
  await agrees(
    'refunds/plan',
    'a bad row holds up no other, and the results say why it failed',
    await run.wait(),
    leeway,
  );
  expect(await sawLines(2, /refunded/)).toEqual(['A1: refunded 200', 'A1: refunded before']);
  const [bad, first, second] = rowsOf(`out/${run.id}.csv`);
  expect(bad).toMatch(/^Z9,100,failed,,.*There is no order Z9/);
  expect(first).toMatch(/^A1,200,completed,re_\d+,$/);
  expect(second).toBe(first);
});
