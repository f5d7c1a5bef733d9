import { expect, test } from 'vitest';
import { ok, shop, step } from './shop.js';

const brief = ({ step_id, fault, status, writes_left }) => [step_id, fault, status, ...writes_left].join(' ');

test('each call fails in turn, each write is cut off, and a real read is made once', async () => {
  const { test: run, called } = shop();
  const steps = [
    step('look', 'read'),
    step('hold', 'write', { undo: { tool: 't.put' } }),
    step('charge', 'write', { approval: { approvers: ['ann'] } }),
    step('note', 'put', { optional: true }),
  ];
  const config = { users: { ann: { role: 'approver', token_env: 'TOKEN' } } };
  const options = {
    config,
    real: 't.read',
    mocks: { 't.write': ok(), note: ok() },
    decisions: { charge: 'approve' },
    faults: true,
  };
  const { faults } = await run({ rollback: true, steps: [...steps, step('ship', 'write')] }, options);
  expect(faults.map(brief)).toEqual([
    'look error failed',
    'hold error failed',
    'hold crash needs_escalation',
    'charge error failed',
    'charge crash needs_escalation hold',
    'note error completed hold charge ship',
    'note crash completed hold charge note ship',
    'ship error failed charge note',
    'ship crash needs_escalation hold charge note',
  ]);
  expect(faults[4].asks).toEqual([{ step_id: 'charge', kind: 'escalation', reason: 'in_doubt', approvers: ['ann'] }]);
  expect(called).toEqual(['t.read']);
});

test('an undo with no mock is assumed', async () => {
  const sub = { id: 'sub', plan: { steps: [step('in', 'write', { undo: { tool: 't.mail' } })] } };
  const { faults } = await shop().test(
    { rollback: true, steps: [sub, step('z', 'read')] },
    { mocks: { 'sub/in': ok(), z: ok() }, faults: true },
  );
  expect(faults.at(-1)).toMatchObject({ step_id: 'z', writes_left: [], assumed: ['sub/in/@undo'] });
});

test('of a long loop, the first instances and the last are tried', async () => {
  const { faults } = await shop().test(
    { steps: [step('a', 'read', { for_each: 'range(30)' })] },
    { mocks: { a: ok() }, faults: true },
  );
  expect(faults.map(({ step_id }) => step_id).slice(8)).toEqual(['a[8]', 'a[9]', 'a[29]']);
});

test('a write that its tool found done is left', async () => {
  const mocks = { w: { crash: true, reconcile: { done: true } }, z: ok() };
  const { faults } = await shop().test(
    { steps: [step('w', 'reconciled'), step('z', 'read')] },
    { mocks, faults: true },
  );
  expect(brief(faults.at(-1))).toBe('z error failed w');
});

test('a fault in one instance leaves the others their mocks', async () => {
  const steps = [
    step('a', 'read', { for_each: [1, 2], tolerate: 1 }),
    step('w', 'write', { when: 'steps.a.output[1] == 2' }),
  ];
  const { faults } = await shop().test({ steps }, { mocks: { a: [ok(1), ok(2)], w: ok() }, faults: true });
  expect(brief(faults[0])).toBe('a[0] error completed w');
});

test('a planner under `real` is asked after a fault too', async () => {
  const { test: run, called } = shop();
  const options = { config: { planner: { tool: 't.read' } }, real: 't.read', mocks: { w: ok() }, faults: true };
  const { faults } = await run({ on_failure: 'replan', steps: [step('w', 'write')] }, options);
  expect([faults[0].assumed, called[0]]).toEqual([[], 't.read']);
});
