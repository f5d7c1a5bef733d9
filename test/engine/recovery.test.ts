import { describe, expect, test } from 'vitest';
import { expr, read, write } from '../support/steps.js';
import { start } from './scenario.js';

const rule = (when, action, more) => ({ id: action, when, action, ...more });
const ruled = (...rules) => ({ judge: { rules } });
const keysOf = (run, id) => run.callsOf(id).map((call) => call.idempotencyKey);
const distinct = (list) => new Set(list).size;
const loop = (fields, args) =>
  write('m', { value: expr('item'), ...args }, { for_each: ['a', 'b', 'c'], concurrency: 1, ...fields });

describe('the judge', () => {
  test("the config's rules come first, then the highest priority; one that cannot be evaluated is logged", () => {
    const plan = {
      ...ruled(rule('True', 'fail', { priority: 1 }), rule('output.x', 'retry', { priority: 9 })),
      steps: [read('a', {}, ruled(rule('True', 'escalate', { priority: 5 })))],
    };
    const run = start(plan).returns('a', 1);
    expect(run.requests[0].context.judgment.rule_matched).toBe('escalate');
    expect(run.run.state.events.filter(({ type }) => type === 'warning')).toHaveLength(1);
    expect(
      start(plan, { environment: { judge: { rules: [rule('True', 'accept', { priority: 0 })] } } }).returns('a').status,
    ).toBe('completed');
  });

  test('retry hands on its feedback, and fails as judged when no attempt is left', () => {
    const run = start({
      steps: [
        read('a', {}, { retry: 2, ...ruled(rule('output < 3', 'retry', { feedback: `only ${expr('output')}` })) }),
      ],
    });
    expect(run.returns('a', 1).pass(1000).calls[1].feedback).toBe('only 1');
    expect(run.returns('a', 2).report.error).toEqual({ type: 'judged', message: 'only 2' });
  });

  test('no rule repeats a write, accepts a failure or sees a doubt', () => {
    const judged = (action) => start({ ...ruled(rule('True', action)), steps: [write('a')] });
    expect(judged('retry').returns('a').pass(60_000).status).toBe('needs_escalation');
    expect(judged('retry').throws('a').pass(60_000).status).toBe('needs_escalation');
    expect(judged('accept').throws('a').status).toBe('failed');
    expect(judged('fail').isCutOff('a').step('a').judgments).toEqual([]);
  });

  test('replan leaves a successful step completed', () => {
    const run = start({ steps: [read('a', {}, ruled(rule('success', 'replan', { feedback: 'odd' }))), read('b')] })
      .returns('a')
      .plans(null);
    expect([run.status, run.statuses, run.told.feedback]).toEqual([
      'needs_replan',
      { a: 'completed', b: 'pending' },
      'odd',
    ]);
  });
});

describe('revisions', () => {
  const broken = { on_failure: 'replan', steps: [write('a'), write('b'), write('c')] };
  const failing = (plan = broken) => start(plan).returns('a', 1).throws('b');

  test('completed work stays and can be read; a failed step that is left out is superseded', () => {
    const run = failing()
      .plans({ steps: [write('b2', { value: expr('steps.a.output') })] })
      .returns('b2');
    expect(run.report).toMatchObject({ status: 'completed', revision: 2, metrics: { replans: 1 } });
    expect(run.report.revisions[1]).toMatchObject({ by: 'planner', added: ['b2'], changed: [], dropped: ['b', 'c'] });
    expect([run.step('b').superseded, run.callsOf('b2')[0].args.value, run.step('c')]).toEqual([true, 1, undefined]);
  });

  test('the planner is asked once calls in flight have finished', () => {
    const run = start({ ...broken, order: 'graph' })
      .throws('a')
      .throws('b');
    expect(() => run.take('plan')).toThrow();
    expect(run.returns('c').plans(null).told).toMatchObject({
      failed_steps: [{ id: 'a' }, { id: 'b' }],
      completed_steps: [{ id: 'c' }],
    });
  });

  test('with the replans spent, a failure stops the run', () => {
    const run = failing({ ...broken, budget: { replans: 1 } })
      .plans({ steps: [write('b')] })
      .throws('b');
    expect(run.report).toMatchObject({ status: 'failed', stopped_at_step: 'b', metrics: { attempts: 3 } });
    expect(distinct(keysOf(run, 'b'))).toBe(1);
  });

  test('a changed call gets a new key, and a changed retry does not', () => {
    const run = failing()
      .plans({ steps: [write('b', {}, { retry: 9 })] })
      .throws('b')
      .plans({ steps: [write('b', { value: 2 })] });
    const [first, second, third] = keysOf(run, 'b');
    expect([second === first, third === first]).toEqual([true, false]);
  });

  test.each([
    ['a', /has completed/],
    ['b', /in flight/],
  ])('changing %s is refused, and changes nothing', (id, reason) => {
    const run = start(broken).returns('a');
    const before = structuredClone(run.report.steps);
    expect(run.revise({ steps: [write(id, { value: 2 })] }).lastDecision).toMatchObject({
      accepted: false,
      reason: expect.stringMatching(reason),
    });
    expect([run.report.revision, run.report.steps]).toEqual([1, before]);
  });

  test('unchanged steps keep their timers and requests; a changed call is asked about afresh', () => {
    const gated = (id, args) => write(id, args, { approval: true });
    const nap = { id: 'z', wait: '1h' };
    const run = start({ order: 'graph', steps: [gated('a'), gated('b'), gated('no'), nap] })
      .decide('no', 'reject')
      .pass(1_800_000);
    run.revise({ order: 'graph', steps: [gated('a'), gated('b', { value: 2 }), write('no'), nap] });
    expect(run.requests.map(({ id }) => id)).toEqual(['a@1', 'b@2']);
    expect(run.decide('b', 'approve').decide('a', 'approve').pass(1_800_000).inFlight).toEqual(['a']);
    expect(run.statuses).toMatchObject({ z: 'completed', no: 'rejected' });
  });

  test('a planner cannot drop a gate, by a condition, a sub-plan or an undo', () => {
    const plan = {
      rollback: true,
      on_failure: 'replan',
      order: 'graph',
      budget: { replans: 1 },
      steps: [read('a'), write('pay', {}, { approval: true, needs: 'a' })],
    };
    const steps = [
      write('x', {}, { approval: { when: 'False' } }),
      { id: 'p', plan: { steps: [write('y')] } },
      read('r', {}, { undo: { tool: 't.write' } }),
      read('f'),
    ];
    const run = start(plan).throws('a').plans({ steps });
    expect(run.requests.map(({ step_id }) => step_id)).toEqual(['x', 'p/y']);
    expect(run.returns('r').throws('f').requests).toMatchObject([{ step_id: 'r', tool: 't.write' }]);
  });

  test('a loop keeps its list and its finished instances, and the rest take the change', () => {
    const run = start({ on_failure: 'replan', steps: [loop()] })
      .returns('m[0]', 1)
      .throws('m[1]');
    run
      .plans({ steps: [loop({ for_each: ['x'] }, { count: 1 })] })
      .returns('m[1]', 2)
      .returns('m[2]', 3);
    expect([run.step('m').output, run.callsOf('m[1]')[1].args]).toEqual([
      [1, 2, 3],
      { name: 'm', value: 'b', count: 1 },
    ]);
  });

  test('a sub-plan keeps its finished steps', () => {
    const sub = (...steps) => ({ id: 'p', plan: { steps } });
    const run = start({ on_failure: 'replan', steps: [sub(write('a'), write('b'))] })
      .returns('p/a')
      .throws('p/b')
      .plans({ steps: [sub(write('a'), write('c'))] });
    expect([run.returns('p/c').status, run.callsOf('p/a').length, run.step('p/b').superseded]).toEqual([
      'completed',
      1,
      true,
    ]);
  });

  test('an unmet goal is replanned', () => {
    const goal = { description: 'Two', success_criteria: [{ description: 'two steps', check: 'len(steps) > 1' }] };
    const run = start({ goal, on_failure: 'replan', steps: [read('a')] })
      .returns('a')
      .plans({ steps: [read('b')] });
    expect([run.told.feedback, run.returns('b').status]).toEqual(['The goal is not met: two steps', 'completed']);
  });

  test("a person's revision overtakes the planner", () => {
    const run = failing()
      .revise({ steps: [write('mine')] })
      .plans({ steps: [write('late')] });
    expect([run.inFlight, run.report.revision]).toEqual([['mine'], 2]);
  });

  test('rolling ends when the planner is done, or at max_rounds', () => {
    const rolling = () =>
      start({ goal: 'Count', rolling: { max_rounds: 2 } })
        .plans({ steps: [read('a')] })
        .returns('a', 1);
    expect(rolling().plans({ done: true, output: expr('steps.a.output') }).report).toMatchObject({
      status: 'completed',
      output: 1,
      metrics: { replans: 0 },
    });
    expect(
      rolling()
        .plans({ steps: [read('b')] })
        .returns('b').report.error.type,
    ).toBe('limit');
  });

  test("a goal step's gate shows the plan that was written", () => {
    const run = start({ steps: [{ id: 'p', plan: { goal: `Study ${expr('run.id')}` }, approval: true }] }).plans({
      steps: [read('a')],
    });
    expect([run.told.goal, run.requests[0].action.plan.steps[0].tool]).toEqual(['Study run', 't.read']);
    expect(run.decide('p', 'approve').inFlight).toEqual(['p/a']);
  });
});

describe('resume', () => {
  test('it redoes only what did not complete, under the same key', () => {
    const run = start({ steps: [loop()] })
      .returns('m[0]')
      .throws('m[1]')
      .resume()
      .returns('m[1]')
      .returns('m[2]');
    expect([run.status, run.calls.length, distinct(keysOf(run, 'm[1]'))]).toEqual(['completed', 4, 1]);
  });

  test('an undone step runs again under a new key, before a loop that needs it goes on', () => {
    const run = start({ rollback: true, steps: [write('a', {}, { undo: { tool: 't.read' } }), loop({ needs: 'a' })] });
    run.returns('a').returns('m[0]').throws('m[1]').returns('a').resume();
    expect([run.inFlight, distinct(keysOf(run, 'a'))]).toEqual([['a'], 3]);
    expect(run.returns('a').inFlight).toEqual(['m[1]']);
  });

  test('--from redoes a step and all that needs it, and lets them change', () => {
    const steps = (value) => [write('a'), write('b', { value }), write('c', {}, { needs: 'b' })];
    const run = start({ steps: steps(1) })
      .returns('a')
      .returns('b')
      .returns('c');
    expect(run.resume({ steps: steps(2) }).refusal).toMatchObject([{ code: 'changed_step' }]);
    expect(
      run
        .resume({ steps: steps(2) }, { from: 'b' })
        .returns('b')
        .returns('c').calls,
    ).toHaveLength(5);
    expect(distinct(keysOf(run, 'c'))).toBe(2);
  });

  test('a doubt is asked about again, also under a new id', () => {
    const doubted = () =>
      start({ steps: [write('a')] })
        .isCutOff('a')
        .decide('a', 'fail');
    expect(doubted().resume().requests).toMatchObject([{ id: 'a@2', reason: 'in_doubt' }]);
    const renamed = doubted().resume({ steps: [write('b', { name: 'a' })] });
    expect(renamed.requests).toMatchObject([{ step_id: 'b', reason: 'in_doubt' }]);
    expect(renamed.decide('b', 'retry').inFlight).toEqual(['b']);
  });

  test('a terminated run resumes with its writes in doubt and its reads repeated', () => {
    const run = start({ order: 'graph', steps: [write('w'), read('r')] }).resume();
    expect([run.statuses.w, run.inFlight]).toEqual(['needs_escalation', ['r']]);
  });

  test('a write that returned and was never settled is not repeated unasked', () => {
    const run = start({ steps: [write('a', {}, ruled(rule('success', 'escalate')))] })
      .returns('a', 5)
      .signal('abort')
      .resume();
    expect([run.status, run.calls.length]).toEqual(['needs_escalation', 1]);
    expect(run.decide('a@2', 'complete').step('a').output).toBe(5);
  });

  test('time between the end and the resume is not spent', () => {
    const run = start({ budget: { duration: '1h' }, steps: [read('a')] })
      .throws('a')
      .pass(86_400_000)
      .resume();
    expect(run.returns('a').status).toBe('completed');
  });
});
