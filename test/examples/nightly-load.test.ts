import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { useExample } from '../support/example.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const { project, start, sawLines } = useExample('nightly-load', ['--fail-page=4']);

test('a load that fails at a page writes nothing, and its resume goes on from that page', async () => {
  const day = '2030-01-31';
  const table = path.join(project.root, `out/orders-${day}.csv`);
  const run = await start({ inputs: { day } });
  expect(await run.wait()).toMatchObject({ status: 'failed', stopped_at_step: 'pages[3]', labels: { day } });
  expect(existsSync(table)).toBe(false);
  await agrees('nightly-load/plan', 'nothing is written if the fourth page keeps failing', await run.wait());

  expect(await (await run.resume()).wait()).toMatchObject({ status: 'completed', output: { pages: 5, orders: 230 } });
  const requests = ['1 sent', '2 sent', '3 sent', '4 failed', '4 failed', '4 failed', '4 sent', '5 sent'];
  expect(await sawLines(8)).toEqual(requests.map((request) => `${day}: page ${request}`));
  const [, ...rows] = readFileSync(table, 'utf8').trimEnd().split('\r\n');
  expect(rows[0]).toBe(`A1,${day},C1,535`);
  expect(rows.map((row) => row.split(',')[0])).toEqual(Array.from({ length: 230 }, (_, at) => `A${at + 1}`));
});
