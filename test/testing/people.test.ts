import { expect, test } from 'vitest';
import { statusesOf, stepOf } from '../support/steps.js';
import { ok, shop, step } from './shop.js';

const user = (name, groups) => [name, { role: 'approver', groups, token_env: `TOKEN_${name}` }];
const config = {
  users: Object.fromEntries([...['a', 'b', 'c'].map((name) => user(name, ['finance'])), user('d', [])]),
};
const tested = async (steps, options, more) => (await shop().test({ steps, ...more }, { config, ...options })).report;
const mocks = { 't.write': ok() };
const pay = (approval, more) => step('pay', 'write', { approval, ...more });
const pair = { approvers: ['finance'], count: 2, not_starter: true };
const by = (name, more) => ({ decision: 'approve', by: name, ...more });

test('a request with no answer blocks the run, and does not expire while another branch sleeps', async () => {
  const steps = [pay({ timeout: '2d' }), { id: 'short', wait: '1d' }, { id: 'long', wait: '7d' }];
  const report = await tested(steps, {}, { order: 'graph' });
  expect([report.status, statusesOf(report)]).toEqual([
    'awaiting_approval',
    { pay: 'awaiting_approval', short: 'completed', long: 'in_progress' },
  ]);
});

test('`expire` lets the time run out, and needs a timeout', async () => {
  const decisions = { pay: 'expire' };
  expect(await tested([pay({ timeout: '2d' })], { decisions })).toMatchObject({
    status: 'rejected',
    finished_at: '2030-01-03T00:00:00.000Z',
  });
  await expect(tested([pay(true)], { decisions })).rejects.toThrow(/no timeout is left.*pay waits/s);
  expect((await tested([pay(true)], { decisions }, { budget: { duration: '1h' } })).error.type).toBe('budget_exceeded');
});

test('an approval with no name is that of all whom the gate asks for', async () => {
  const report = await tested([pay(pair, { for_each: [1, 2] })], { mocks, decisions: { pay: 'approve' } });
  expect([report.status, report.decisions.length]).toEqual(['completed', 4]);
});

test('named people count as the config has them', async () => {
  const run = { started_by: 'a' };
  expect((await tested([pay(pair)], { run, decisions: { pay: by('b') } })).requests[0].approved_by).toEqual(['b']);
  const all = [by('a', { refused: true }), by('d', { refused: true }), by('b'), by('c')];
  expect((await tested([pay(pair)], { run, mocks, decisions: { pay: all } })).status).toBe('completed');
  await expect(tested([pay(pair)], { run, decisions: { pay: by('a') } })).rejects.toThrow(
    'approve pay was refused. a has started',
  );
  await expect(tested([pay(pair)], { decisions: { pay: by('a', { refused: true }) } })).rejects.toThrow('was accepted');
});

test('each step goes through its decisions in order, and an instance may have its own', async () => {
  const decisions = { pay: [{ decision: 'modify', args: { n: 5 } }, 'retry'], 'pay[1]': 'reject' };
  const options = { mocks: { pay: [{ crash: true }, ok()] }, decisions };
  const report = await tested([pay(true, { for_each: [1, 2], tolerate: 1 })], options);
  expect([stepOf(report, 'pay[0]').args, statusesOf(report)]).toEqual([
    { n: 5 },
    { pay: 'completed', 'pay[0]': 'completed', 'pay[1]': 'rejected' },
  ]);
});

test('events and tasks are answered, and their data is checked', async () => {
  const steps = [
    { id: 'ticks', receive: 'tick', repeat: { until: 'index == 1' }, expect: ['n'] },
    { id: 'count', task: 'Count' },
  ];
  const decisions = { count: { decision: 'complete', output: 3 } };
  const report = await tested(steps, { events: { tick: [{ n: 1 }, { n: 2 }] }, decisions });
  expect([stepOf(report, 'ticks').output, stepOf(report, 'count').output]).toEqual([[{ n: 1 }, { n: 2 }], 3]);
  expect((await tested(steps, { events: { tick: { n: 1 } } })).status).toBe('awaiting_input');
  await expect(tested(steps, { events: { tick: {}, tock: 1 } })).rejects.toThrow(
    /"tick" was refused.*No step took the event "tock"/s,
  );
});

test('a revision answers a request for a plan', async () => {
  const decisions = { replan: { decision: 'revise', plan: { steps: [step('b', 'write')] } } };
  const report = await tested(
    [step('a', 'read')],
    { mocks: { ...mocks, a: { error: 'No' } }, decisions },
    { on_failure: 'replan' },
  );
  expect([report.status, report.revision]).toEqual(['completed', 2]);
});

test("only the config's users meet a gate", async () => {
  const options = { run: { started_by: 'a' }, decisions: { pay: 'approve' } };
  await expect(tested([pay({ ...pair, count: 3 })], options)).rejects.toThrow('Nobody who is left');
  await expect(tested([pay(pair)], { decisions: { pay: by('z', { refused: true }) } })).rejects.toThrow('no user "z"');
  expect((await tested([pay({ ...pair, count: 3 })], { ...options, mocks, config: {} })).status).toBe('completed');
});
