// What a revision or a resume must not forget, however it rewrites the plan.
import { describe, expect, test } from 'vitest';
import { expr, read, write } from '../support/steps.js';
import { start } from './scenario.js';

const agent = { agent: true };
const writing = (id, args, fields = {}) => ({ id, tool: 't.write', args, ...fields });
const undoWith = (args, tool = 't.write') => ({ undo: { tool, args } });
const judgedAs = (action) => ({ judge: { rules: [{ id: 'rule', when: 'success', action }] } });
const warningsOf = ({ run }) => run.state.events.filter(({ type }) => type === 'warning').map(({ message }) => message);
const asked = (run) => run.requests.map(({ step_id, reason }) => [step_id, reason]);

describe('a write in doubt is known under a new id', () => {
  test('when its arguments pass its key on', () => {
    const args = { key: `Key ${expr('step.idempotency_key')}` };
    const run = start({ steps: [writing('a', args)] })
      .isCutOff('a')
      .signal('abort');
    run.resume({ steps: [writing('b', args)] }, agent);
    expect([asked(run), run.calls.length]).toEqual([[['b', 'in_doubt']], 1]);
  });

  test('when the new step has the arguments that a decision gave it', () => {
    const run = start({ steps: [{ id: 'a', task: 'Wait' }] });
    run.revise({ steps: [writing('a', { n: 1 }, { approval: true })] }).decide('a', 'modify', { args: { n: 2 } });
    run
      .send({ type: 'checked', job: run.take('check').job, problem: null })
      .isCutOff('a')
      .signal('abort');
    run.resume({ steps: [writing('b', { n: 2 })] });
    expect([asked(run), run.calls.length]).toEqual([[['b', 'in_doubt']], 1]);
  });
});

describe('a write that took effect and failed', () => {
  const failed = () =>
    start({
      on_failure: 'replan',
      rollback: true,
      steps: [writing('a', { n: 1 }, { ...judgedAs('fail'), ...undoWith({ of: expr('output') }) })],
    }).returns('a', 'receipt');

  test.each([
    ['b', [writing('b', { n: 1 })]],
    ['a/a', [{ id: 'a', plan: { steps: [writing('a', { n: 1 })] } }]],
  ])('asks before it is made again as %s', (id, steps) => {
    const run = failed().plans({ steps });
    expect([asked(run), run.calls.length]).toEqual([[[id, 'unsettled']], 1]);
    run.decide(id, 'retry').returns(id, 'again');
    expect([run.status, run.step(id).output]).toEqual(['completed', 'again']);
  });

  test('is accepted under its new id, and then undone once', () => {
    const last = read('last', {}, { on_failure: 'stop' });
    const run = failed().plans({ steps: [writing('b', { n: 1 }, undoWith({ of: 'b' })), last] });
    expect(run.decide('b', 'complete').step('b').output).toBe('receipt');
    run.throws('last').returns('b');
    expect([run.status, run.calls.map(({ args }) => args.of ?? [])].flat(2)).toEqual(['failed', 'receipt']);
  });

  test('does not hold up another call', () => {
    expect(failed().plans({ steps: [writing('b', { n: 2 })] }).inFlight).toEqual(['b']);
  });

  test('keeps its own undo when its step becomes another call', () => {
    const other = { approval: true, on_failure: 'stop', ...undoWith({ of: 'other' }, 't.read') };
    const run = failed().plans({ steps: [writing('a', { n: 2 }, other)] });
    run.decide('a', 'approve').throws('a');
    // The approval showed another undo, and the tool has a gate by now.
    expect(run.requests).toMatchObject([{ kind: 'approval', tool: 't.write', args: { of: 'receipt' } }]);
  });

  test('stays in the report when its step is skipped', () => {
    const run = start({ steps: [writing('a', {}, judgedAs('escalate'))] })
      .returns('a')
      .signal('abort');
    run.resume({ steps: [writing('a', {}, { when: 'False' })] }, agent);
    expect(run.step('a')).toMatchObject({ status: 'skipped', error: { type: 'judged' } });
  });
});

describe('after a rollback', () => {
  test('a resume is refused if undone work that it does not list would close a cycle', () => {
    const steps = [
      write('b', {}, undoWith({})),
      write('a', {}, { needs: ['b'], ...undoWith({}) }),
      write('c', {}, { needs: ['a'] }),
    ];
    const run = start({ rollback: true, steps }).returns('b').returns('a').throws('c').returns('a').returns('b');
    run.resume({ steps: [write('b', {}, { needs: ['a'] })] }, agent);
    expect(run.refusal).toMatchObject([{ message: expect.stringContaining('"a" must run again') }]);
  });

  test('a loop takes its list from the work that has run again', () => {
    const loop = writing(
      'use',
      { id: expr('item') },
      { for_each: 'steps.make.output', concurrency: 1, ...undoWith({}) },
    );
    const run = start({ rollback: true, steps: [write('make', {}, undoWith({})), loop] });
    run.returns('make', ['old 1', 'old 2']).returns('use[0]').throws('use[1]').returns('use[0]').returns('make');
    run.resume().returns('make', ['new']).returns('use[0]');
    expect([run.status, run.calls.at(-1).args]).toEqual(['completed', { id: 'new' }]);
  });

  test('a resume warns of an undo that is in doubt', () => {
    const run = start({ rollback: true, steps: [write('a', {}, undoWith({})), write('b')] });
    run.returns('a').throws('b').isCutOff('a').signal('abort').resume();
    expect(warningsOf(run)).toEqual([expect.stringMatching(/whether a was undone.*--from a/)]);
  });
});

test('a step that is retried while a revision reruns its need is not skipped', () => {
  const steps = [read('a', {}, { optional: true }), write('b', { n: expr('1 / steps.a.output') }, { approval: true })];
  const plan = { on_failure: 'escalate', order: 'graph', steps };
  const run = start(plan).throws('a').revise(plan).decide('b', 'retry');
  expect([run.inFlight, asked(run)]).toEqual([['a'], [['b', 'failed']]]);
});

test('a call that waits for a slot at an upgrade gets the gate that it was moved out of', () => {
  const hold = read('hold', {}, { needs: [] });
  const gated = { id: 'p', approval: true, plan: { steps: [write('w')] } };
  const run = start({ concurrency: 1, steps: [hold, gated] }, { version: 1 });
  run
    .revise({ steps: [hold, write('w')] }, agent)
    .upgrade()
    .returns('hold');
  expect([run.inFlight, asked(run)]).toEqual([[], [['w', 'plan']]]);
});

test('a loop that must keep its list says so', () => {
  const plan = (list) => ({ steps: [writing('each', { name: expr('item') }, { for_each: list })] });
  const run = start(plan(['good', 'typo']))
    .returns('each[0]')
    .throws('each[1]')
    .resume(plan(['good', 'mended']));
  expect(warningsOf(run)).toEqual([
    expect.stringContaining('each holds work that must be kept, so it keeps its old list'),
  ]);
});

describe('a sub-plan that is dropped and listed again', () => {
  const hold = { id: 'hold', task: 'Wait', needs: [] };

  test('still has its rejection', () => {
    const steps = [{ id: 'ok', wait: 0, approval: true }, write('go', {}, { needs: ['ok'] }), read('other')];
    const sub = { id: 'p', plan: { steps } };
    const run = start({ steps: [sub, hold] })
      .decide('p/ok', 'reject')
      .throws('p/other');
    run
      .resume({ steps: [hold] }, agent)
      .revise({ steps: [sub, hold] }, agent)
      .returns('p/other');
    expect([run.callsOf('p/go'), run.statuses.p]).toEqual([[], 'rejected']);
  });

  test('still has the steps that the planner wrote', () => {
    const sub = { id: 'p', plan: { goal: 'Read' } };
    const run = start({ steps: [sub, hold] })
      .plans({ steps: [read('r')] })
      .throws('p/r');
    run.resume({ steps: [hold] }).revise({ steps: [sub, hold] });
    expect(run.inFlight).toEqual(['p/r']);
  });

  test('is not shown to the planner while it is dropped', () => {
    const subs = ['p', 'q'].map((id) => ({ id, plan: { goal: 'Read' } }));
    const environment = { planner: { timeoutMs: 1000 } };
    const run = start({ order: 'graph', steps: subs }, { environment })
      .plans({ steps: [read('r')] })
      .plans({ steps: [read('r')] })
      .throws('p/r')
      .throws('q/r');
    run
      .resume({ on_failure: 'replan', steps: [subs[1]] })
      .throws('q/r')
      .plans(null);
    expect(Object.keys(run.told.written_plans)).toEqual(['q']);
  });
});

describe("a sub-plan's gate", () => {
  const plan = (steps, fields) => ({ steps: [{ id: 'p', plan: { steps }, ...fields }] });

  test('shows all that decides the calls inside', () => {
    const fields = { for_each: [1, 2], when: 'True', ...undoWith({ n: 1 }) };
    const code = { language: 'python', source: 'result = 1' };
    const run = start(plan([write('w', {}, fields), { id: 'c', code }], { approval: true }));
    expect(run.requests[0].action.plan.steps).toMatchObject([{ tool: 't.write', ...fields }, code]);
  });

  test('asks when it is added after the sub-plan has opened', () => {
    const steps = [{ id: 'nap', wait: '1h' }, write('w')];
    const run = start(plan(steps))
      .revise(plan(steps, { approval: true }))
      .pass(3_600_000);
    expect([asked(run), run.calls]).toEqual([[['p', 'plan']], []]);
  });

  test('cannot be added while a call inside is in flight', () => {
    const run = start(plan([write('w')])).revise(plan([write('w')], { approval: true }));
    expect(run.lastDecision.accepted).toBe(false);
  });
});
