import { describe, expect, test } from 'vitest';
import { nextDeadline } from '../../src/engine/index.js';
import { read, write } from '../support/steps.js';
import { start } from './scenario.js';

const [minute, hour] = [60_000, 3_600_000];
const verdicts = (run) => run.report.decisions.map(({ accepted }) => accepted);

describe('after a deadline that no worker saw', () => {
  function late() {
    const run = start({ steps: [write('a', {}, { approval: { timeout: '1m' } })] });
    const inTime = run.now + minute - 1;
    run.now += hour;
    return { run, inTime, send: (decision, sentAt) => run.signal('decide', { step_id: 'a', ...decision }, sentAt) };
  }

  test('a decision that was sent in time counts, also behind signals that were not', () => {
    const { run, inTime, send } = late();
    run.signal('unpause');
    send({ decision: 'reject' }, inTime + 1);
    send({ decision: 'reject' });
    send({ decision: 'approve' }, inTime);
    expect([verdicts(run), run.pass(0).inFlight]).toEqual([[true, false, false, true], ['a']]);
    expect(run.report.decisions[1].reason).toMatch(/^The request a@1 expired at .*, before this decision was sent/);
  });

  test.each([
    [null, 'running'],
    ['It does not fit.', 'rejected'],
  ])('the request waits for the check of such a decision: %s', (problem, status) => {
    const { run, inTime, send } = late();
    send({ decision: 'modify', args: { value: 1 } }, inTime).send({ type: 'tick' });
    expect([run.requests.length, nextDeadline(run.run)]).toEqual([1, undefined]);
    expect(run.send({ type: 'checked', job: run.take('check').job, problem }).pass(0).status).toBe(status);
  });

  test('an expiry that the run has acted on stands', () => {
    const { run, inTime, send } = late();
    run.pass(0);
    expect([verdicts(send({ decision: 'approve' }, inTime)), run.status]).toEqual([[false], 'rejected']);
  });
});

describe('a task', () => {
  const plan = { steps: [{ id: 'a', task: 'Answer', timeout: '1m' }] };

  test('fails at its timeout, and has none unless it is written', () => {
    const run = start(plan).pass(minute - 1);
    expect([run.status, run.pass(1).status, run.step('a').error.type]).toEqual(['awaiting_input', 'failed', 'timeout']);
    expect(start({ steps: [{ id: 'a', task: 'Answer' }] }).pass(100 * hour).status).toBe('awaiting_input');
  });

  test('that is open at the upgrade counts from then', () => {
    const run = start(plan, { version: 1 }).pass(hour).upgrade();
    expect(Date.parse(run.requests[0].expires_at)).toBe(run.now + minute);
    expect([run.pass(minute - 1).status, run.pass(1).status]).toEqual(['awaiting_input', 'failed']);
  });
});

test('a poll that returns gives the step all its attempts again, and the metrics keep count', () => {
  const run = start({ steps: [read('p', {}, { until: { when: 'output', every: '1s' } })] });
  for (let round = 0; round < 5; round++)
    run.throws('p', { type: 'timeout' }).pass(1000).returns('p', false).pass(1000);
  expect([run.returns('p', true).status, run.report.metrics.attempts]).toEqual(['completed', 6]);
});

test('a judge cannot send back for ever a poll that times out', () => {
  const judge = { rules: [{ when: 'True', action: 'retry' }] };
  const run = start({
    steps: [read('p', {}, { retry: 2, judge, until: { when: 'output', every: '1s', timeout: '1s' } })],
  });
  run.returns('p', false).pass(1000).returns('p', false).pass(1000);
  run.returns('p', false).pass(1000);
  expect(run.returns('p', false).step('p')).toMatchObject({ status: 'failed', attempts: 2, error: { type: 'judged' } });
});

test('nor one that is unmet in between', () => {
  const judge = { rules: [{ when: 'True', action: 'retry' }] };
  const run = start({ steps: [read('p', {}, { retry: 2, judge, until: { when: 'output', every: '1s' } })] });
  run.returns('p', true).pass(1000).returns('p', false).pass(1000).returns('p', true);
  expect(run.step('p')).toMatchObject({ status: 'failed', attempts: 2 });
});

describe('a delay that a tool asks for', () => {
  const asked = (options, retry) =>
    start({ steps: [read('a', {}, { retry })] }, options).throws('a', { type: 'rate_limit', retryAfterMs: 1e12 });

  test('is at most an hour, also in a run that already waits', () => {
    for (const run of [asked(), asked({ version: 1 }).upgrade()]) expect(nextDeadline(run.run)).toBe(run.now + hour);
  });

  test("leaves the plan's own delay alone", () => {
    const run = start({ steps: [read('a', {}, { retry: { delay: '5h' } })] }, { version: 1 });
    expect(nextDeadline(run.throws('a').upgrade().run)).toBe(run.now + 5 * hour);
  });
});
