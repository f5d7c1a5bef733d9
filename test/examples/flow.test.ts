import path from 'node:path';
import { expect, test } from 'vitest';
import { loadPlan, readDocumentFile } from '../../src/plan/index.js';
import { useProject } from '../support/project.js';
import { statusesOf, stepOf } from '../support/steps.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const folder = path.join(import.meta.dirname, '../../examples/flow');
const project = useProject({
  async config() {
    const { value } = await readDocumentFile(path.join(folder, 'dplan.config.yaml'));
    return { tools: value.tools.map((file) => path.join(folder, file)), plans: path.join(folder, value.plans) };
  },
});

async function run(name, inputs = {}) {
  const started = await project.client.start(await loadPlan(path.join(folder, `${name}.yaml`)), { inputs });
  return started.result();
}

test.each([
  ['A1', 'post', 'courier', 'a small order goes by post'],
  ['B2', 'courier', 'post', 'an order of 10,000 cents goes by courier'],
])('branches: %s goes by %s', async (order, taken, other, name) => {
  const report = await run('branches', { order });
  expect(report).toMatchObject({ status: 'completed', output: `Sent as ${taken}-${order}` });
  expect(statusesOf(report)).toMatchObject({ [taken]: 'completed', [other]: 'skipped', earlier_parcel: 'failed' });
  await agrees('flow/branches', name, report, { overlapping: ['order', 'courier', 'post', 'earlier_parcel', 'tell'] });
});

test('for-each: one failure is tolerated', async () => {
  const report = await run('for-each');
  expect(report).toMatchObject({
    status: 'completed',
    output: { parcels: ['post-A1', 'post-B2'], left_over: ['C3'] },
  });
  await agrees('flow/for-each', 'one failure is tolerated', report, { overlapping: ['ship'] });
});

test('repeat: follows the cursor to the last page', async () => {
  const report = await run('repeat');
  expect(report).toMatchObject({ status: 'completed', output: [['A1', 'B2'], ['C3']] });
  await agrees('flow/repeat', 'each page is asked for with the cursor of the one before', report);
});

test('sub-plan-inline: each instance has steps of its own', async () => {
  const report = await run('sub-plan-inline');
  expect(report).toMatchObject({ status: 'completed', output: 43_800 });
  expect(stepOf(report, 'bill[1]/charge').args).toEqual({ cents: 42_000 });
  await agrees('flow/sub-plan-inline', 'each order is charged its own total', report, { overlapping: ['bill'] });
});

test('sub-plan-named: arguments beat the defaults of its inputs', async () => {
  const report = await run('sub-plan-named');
  expect(report).toMatchObject({ status: 'completed', output: ['courier-B2', 'post-A1'] });
  await agrees('flow/sub-plan-named', 'only the urgent order goes by courier', report);
});

test('fulfil: a named plan runs by itself too', async () => {
  const report = await run('plans/fulfil', { order: 'A1' });
  await agrees('flow/plans/fulfil', 'an order goes by post unless it says otherwise', report);
});

test('until: polls count as one attempt', async () => {
  const report = await run('until');
  expect(report).toMatchObject({ status: 'completed', output: 'delivered' });
  expect(stepOf(report, 'track').attempts).toBe(1);
  await agrees('flow/until', 'the parcel is tracked until it arrives', report, { repeating: ['track'] });
});

test("rollback: the plan's undo and the tool's both run", async () => {
  const report = await run('rollback');
  expect(report).toMatchObject({ status: 'failed', stopped_at_step: 'ship', error: { type: 'no_address' } });
  expect(report.steps.map(({ undo }) => undo?.status)).toEqual([undefined, 'completed', 'completed', undefined]);
  await agrees('flow/rollback', 'an order that cannot be shipped is refunded, and then released', report);
});

test('budget: waiting spends the duration', async () => {
  const report = await run('budget');
  expect(report).toMatchObject({ status: 'failed', error: { type: 'budget_exceeded' }, requests: [] });
  expect(stepOf(report, 'ship').status).toBe('skipped');
  await agrees('flow/budget', 'the van leaves without an order that nobody packs', report);
});

test('goal: the check decides how the run ends', async () => {
  expect(await run('goal')).toMatchObject({ status: 'completed', criteria: [{ met: true }, { met: null }] });
  const report = await run('goal', { orders: ['A1', 'C3'] });
  expect(report).toMatchObject({
    status: 'failed',
    error: { type: 'goal_unmet' },
    criteria: [{ met: false }, { met: null }],
  });
  await agrees('flow/goal', 'the step completes, but half of the orders are too few', report, {
    overlapping: ['ship'],
  });
});

test('ending-early: only the always step runs after the failure', async () => {
  const report = await run('ending-early');
  expect(report).toMatchObject({ status: 'failed', stopped_at_step: 'ship' });
  expect(statusesOf(report)).toEqual({ ship: 'failed', next_day: 'cancelled', remind: 'skipped', log: 'completed' });
  expect(stepOf(report, 'log').output).toBe('Shipping C3: failed');
  await agrees('flow/ending-early', 'a failure cancels the timer, and is still logged', report);
});
