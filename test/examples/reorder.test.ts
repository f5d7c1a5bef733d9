import { cpSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadPlan } from '../../src/plan/index.js';
import { useProject } from '../support/project.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const folder = path.join(import.meta.dirname, '../../examples/reorder');
const project = useProject({
  config(root) {
    cpSync(path.join(folder, 'stock.csv'), path.join(root, 'stock.csv'));
    return { tools: [path.join(folder, 'tools.ts')] };
  },
});

test('what is running out is ordered in whole packs, once the file is approved', async () => {
  const order = path.join(project.root, 'out/order.csv');
  const run = await project.client.start(await loadPlan(path.join(folder, 'plan.yaml')));
  expect(await run.wait()).toMatchObject({ status: 'awaiting_approval' });
  expect(existsSync(order)).toBe(false);

  await run.approve('save');
  expect(await run.result()).toMatchObject({ status: 'completed', output: 'out/order.csv' });
  await agrees('reorder/plan', 'what is running out is ordered in whole packs', await run.wait(), {
    overlapping: ['quotes'],
  });
  expect(readFileSync(order, 'utf8').split('\r\n')).toEqual([
    '\uFEFFArticle;Product;Quantity;Cost',
    'A-0412;Crème brûlée torch;6;147',
    'A-1020;Espresso machine;1;"1249,9"',
    'A-1021;Paper cups;1000;40',
    '',
  ]);
});
