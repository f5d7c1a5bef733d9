import { describe, expect, test } from 'vitest';
import { expr, read, write } from '../support/steps.js';
import { start } from './scenario.js';

const day = 86_400_000;
const each = (id, list, fields) => write(id, { value: expr('item') }, { for_each: list, ...fields });
const sub = (id, steps, fields, more) => ({ id, plan: { steps, ...more }, ...fields });

describe('branches', () => {
  test('a false when skips the branch, says why, and does not count against the run', () => {
    const run = start({
      steps: [
        read('x'),
        read('y', {}, { when: 'False' }),
        read('z', {}, { needs: 'y' }),
        read('join', {}, { needs: ['x', 'z'], run_if: 'any' }),
      ],
    });
    expect(run.returns('x').returns('join').status).toBe('completed');
    expect([run.step('y').skip_reason, run.step('z').skip_reason]).toEqual([
      '`when` is false: False',
      'y was skipped by its `when`',
    ]);
  });

  test('any does not run past a failure', () => {
    const run = start({
      on_failure: 'continue',
      steps: [read('x'), read('y'), read('join', {}, { needs: ['x', 'y'], run_if: 'any' })],
    });
    expect(run.returns('x').throws('y').statuses.join).toBe('skipped');
  });

  test('an optional failure holds nothing up', () => {
    const run = start({ steps: [read('a', {}, { optional: true }), read('b', { value: expr('steps.a.output') })] });
    expect(run.throws('a').returns('b').status).toBe('completed');
  });

  test('an optional rejection counts only through the required step that it skips', () => {
    const gate = write('a', {}, { optional: true, approval: true });
    expect(start({ steps: [gate] }).decide('a', 'reject').status).toBe('completed');
    expect(start({ steps: [gate, read('b', {}, { needs: 'a' })] }).decide('a', 'reject').status).toBe('rejected');
  });

  test.each([
    [{ when: 'inputs.x.y' }, 'missing_data'],
    [{ for_each: 'inputs.x' }, 'expression'],
    [{ for_each: 'range(100001)' }, 'limit'],
  ])('%j fails its step as %s, and the run ends by its rules', (fields, type) => {
    const run = start({ inputs: { x: {} }, steps: [read('a', {}, fields), read('tidy', {}, { run_if: 'always' })] });
    expect(run.returns('tidy').report).toMatchObject({ status: 'failed', stopped_at_step: 'a', error: { type } });
  });
});

describe('for_each', () => {
  test('instances run within their concurrency, and the output keeps their order', () => {
    const run = start({ steps: [each('m', ['a', 'b', 'c'], { concurrency: 2 }), read('last')] });
    expect(run.inFlight).toEqual(['m[0]', 'm[1]']);
    expect(run.returns('m[1]', 'B').returns('m[2]', 'C').inFlight).toEqual(['m[0]']);
    expect(run.returns('m[0]', 'A').step('m').output).toEqual(['A', 'B', 'C']);
    expect(Object.keys(run.statuses)).toEqual(['m', 'm[0]', 'm[1]', 'm[2]', 'last']);
    expect(new Set(run.calls.map((call) => call.idempotencyKey)).size).toBe(4);
  });

  test('the failure past tolerate stops the run then and there', () => {
    const run = start({ steps: [each('m', 'range(10)', { concurrency: 1, tolerate: '10%' })] })
      .throws('m[0]')
      .returns('m[1]', 1)
      .throws('m[2]');
    expect(run.report).toMatchObject({ status: 'failed', stopped_at_step: 'm[2]' });
    expect([run.step('m').output.slice(0, 3), run.statuses['m[3]']]).toEqual([[null, 1, null], 'skipped']);
  });

  test('a rejection counts against tolerate', () => {
    const run = start({ steps: [each('m', [1, 2], { approval: true, tolerate: 1 })] });
    expect(run.decide('m[0]', 'reject').decide('m[1]', 'reject').statuses.m).toBe('rejected');
  });

  test('neither tolerate nor optional hides a doubt', () => {
    const run = start({ steps: [each('m', [1], { tolerate: 1, optional: true })] }).isCutOff('m[0]');
    expect([run.decide('m[0]', 'fail').status, run.statuses.m]).toEqual(['failed', 'failed']);
  });

  test('an optional loop that the run cuts short is not completed', () => {
    const run = start({ order: 'graph', steps: [read('a'), each('m', [1], { optional: true, approval: true })] });
    expect(run.throws('a').statuses.m).toBe('cancelled');
  });
});

describe('sub-plans', () => {
  test('they nest under for_each, and see only their own inputs', () => {
    const inner = sub(
      'in',
      [read('leaf', { value: expr('inputs.n') })],
      { args: { n: expr('inputs.n + 1') } },
      { inputs: { n: null }, output: expr('steps.leaf.output') },
    );
    const run = start({
      steps: [
        sub(
          'p',
          [inner],
          { for_each: [10], args: { n: expr('item') } },
          { inputs: { n: null }, output: expr('[steps.in.output]') },
        ),
      ],
    });
    expect(run.calls).toMatchObject([{ stepId: 'p[0]/in/leaf', args: { value: 11 } }]);
    expect(run.returns('p[0]/in/leaf', 5).step('p').output).toEqual([[5]]);
  });

  test("a parent's approval covers nothing inside it", () => {
    const run = start({ steps: [sub('p', [write('a', {}, { approval: true })], { approval: true })] });
    expect(run.decide('p', 'approve').requests).toMatchObject([{ step_id: 'p/a' }]);
  });

  test('a failure in an optional sub-plan stops that sub-plan only', () => {
    const run = start({
      steps: [
        sub('p', [write('a'), write('b'), write('tidy', {}, { run_if: 'always' })], { optional: true }),
        read('next'),
      ],
    });
    expect(run.throws('p/a').returns('p/tidy').returns('next').statuses).toEqual({
      p: 'failed',
      'p/a': 'failed',
      'p/b': 'skipped',
      'p/tidy': 'completed',
      next: 'completed',
    });
    expect(run.status).toBe('completed');
  });

  test('that stop reaches the loops, gates and timers inside it', () => {
    const steps = [
      read('a'),
      write('g', {}, { approval: true }),
      each('m', [1, 2], { concurrency: 1 }),
      { id: 'z', wait: '7d' },
    ];
    const run = start({ steps: [sub('p', steps, { optional: true }, { order: 'graph' })] });
    expect([run.throws('p/a').returns('p/m[0]').status, run.calls.length]).toEqual(['completed', 2]);
  });

  test('an always sub-plan stops at its own failure', () => {
    const run = start({ steps: [read('a'), sub('p', [read('x'), write('y')], { run_if: 'always' })] });
    expect(run.throws('a').throws('p/x').statuses['p/y']).toBe('skipped');
  });

  test("a sub-plan's output is checked against expect", () => {
    const run = start({ steps: [sub('p', [], { expect: ['b'] }, { output: { a: 1 } })] });
    expect(run.send({ type: 'checked', job: run.take('check').job, problem: 'no b' }).report.error.type).toBe(
      'invalid_output',
    );
  });

  test('an instance with two failures counts once', () => {
    const run = start({
      steps: [sub('p', [read('a'), read('b')], { for_each: [1], tolerate: 1 }, { order: 'graph' })],
    });
    expect(run.throws('p[0]/a').throws('p[0]/b').status).toBe('completed');
  });

  test("retrying a sub-plan's output repeats none of its steps", () => {
    const run = start({
      on_failure: 'escalate',
      steps: [sub('p', [write('a')], {}, { output: expr('steps.a.output.x') })],
    });
    expect([run.returns('p/a').decide('p', 'retry').status, run.calls.length]).toEqual(['needs_escalation', 1]);
  });
});

test('until polls for days, spends no attempts, and times out', () => {
  const run = start({ steps: [read('ci', {}, { until: { when: 'output', every: '1d', timeout: '4.5d' } })] });
  for (let poll = 0; poll < 5; poll++) expect(run.returns('ci', false).pass(day).inFlight).toEqual(['ci']);
  expect(run.returns('ci', false).step('ci')).toMatchObject({
    status: 'failed',
    attempts: 1,
    error: { type: 'timeout' },
  });
});

describe('rollback', () => {
  const undo = (more) => ({ undo: { tool: 't.write', args: { value: expr('output') }, ...more } });
  const registered = { undo: { tool: 't.read', args: { text: expr('1') }, effect: 'read' } };

  test('the last to finish is undone first, past a failed undo, and the run keeps its status', () => {
    const run = start({
      rollback: true,
      order: 'graph',
      steps: [write('a', {}, undo()), write('b'), write('c', {}, undo({ also_failed: true })), write('d', {}, undo())],
    });
    run.returns('b', 2, registered).returns('a', 1, registered).throws('c').throws('d');
    expect(run.report).toMatchObject({ status: 'running', progress: { phase: 'rolling_back' } });
    run.throws('c').returns('a').returns('b');
    expect(run.calls.slice(4).map((call) => [call.stepId, call.args])).toEqual([
      ['c', { value: null }],
      ['a', { value: 1 }],
      ['b', { text: expr('1') }],
    ]);
    expect([run.status, run.report.steps.map((step) => step.undo?.status)]).toEqual([
      'failed',
      ['completed', 'completed', 'failed', undefined],
    ]);
    expect(run.callsOf('a')[0].idempotencyKey).not.toBe(run.callsOf('a')[1].idempotencyKey);
  });

  test("an undo passes the policy's gate, unless its step's approval showed it", () => {
    const tools = { 't.undo': { effect: 'write', gate: { approve: ['True'], trust: [], byDefault: false } } };
    const gatedUndo = { undo: { tool: 't.undo' } };
    const run = start(
      {
        rollback: true,
        steps: [write('a', {}, gatedUndo), write('b', {}, { approval: true, ...gatedUndo }), read('c')],
      },
      { environment: { tools } },
    );
    run.returns('a').decide('b', 'approve').returns('b').throws('c').returns('b');
    expect(run.requests).toMatchObject([{ step_id: 'a', tool: 't.undo', reason: 'policy' }]);
    expect(run.decide('a', 'reject').step('a')).toMatchObject({ status: 'completed', undo: { status: 'rejected' } });
  });

  test('an approval shows the undo of any kind of step', () => {
    expect(start({ steps: [{ id: 'a', task: 'Do', approval: true, ...undo() }] }).requests[0].action.undo.tool).toBe(
      't.write',
    );
  });

  test('it follows an abort, ignores the budget, and ends at a second abort', () => {
    const run = start({
      rollback: true,
      budget: { duration: '1d' },
      steps: [write('a', {}, undo()), write('b', {}, undo()), { id: 'z', wait: '1h' }],
    });
    run
      .returns('a')
      .returns('b')
      .signal('abort')
      .isCutOff('b')
      .pass(2 * day);
    expect(run.status).toBe('needs_escalation');
    expect([run.signal('abort').status, run.step('b').undo.error.type, run.step('a').undo]).toEqual([
      'aborted',
      'in_doubt',
      null,
    ]);
  });
});

describe('budgets and goals', () => {
  test('a spent duration beats a stop, and skips the always steps', () => {
    const run = start({
      budget: { duration: '7d' },
      steps: [read('a'), read('slow'), read('tidy', {}, { needs: 'a', run_if: 'always' })],
    });
    expect(
      run
        .throws('a')
        .pass(7 * day)
        .returns('slow').report.error.type,
    ).toBe('budget_exceeded');
    expect(run.statuses.tidy).toBe('skipped');
  });

  test("tokens count against the lower of the budget and the policy's ceiling", () => {
    const run = start(
      { budget: { tokens: 999 }, steps: [read('a'), read('b')] },
      { environment: { ceilings: { concurrency: 9, tokens: 100 } } },
    );
    run.send({
      type: 'called',
      job: run.take('call').job,
      result: { outcome: { kind: 'returned', output: 1 }, calls: 1, usage: { tokens: 101, costUsd: 0.5 } },
    });
    expect(run.report).toMatchObject({
      error: { type: 'budget_exceeded' },
      metrics: { tokens: 101, cost_usd: 0.5, attempts: 1 },
    });
  });

  test.each([
    [1, 'completed', true],
    [0, 'failed', false],
    [null, 'failed', false],
  ])('with %j rows the run is %s', (rows, status, met) => {
    const success_criteria = [{ description: 'has rows', check: 'steps.a.output > 0' }, { description: 'reads well' }];
    const run = start({ goal: { description: 'Load', success_criteria }, steps: [read('a')] }).returns('a', rows);
    expect([run.status, run.report.criteria.map((criterion) => criterion.met)]).toEqual([status, [met, null]]);
  });
});
