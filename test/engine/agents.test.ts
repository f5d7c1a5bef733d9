import { describe, expect, test } from 'vitest';
import { saveRun } from '../../src/engine/index.js';
import { expr, read, write } from '../support/steps.js';
import { naming, start } from './scenario.js';

const agent = (fields, more) => ({
  id: 'g',
  agent: { prompt: 'Help', tools: ['t.read', 't.write'], ...fields },
  ...more,
});
const gate = { approve: ['True'], byDefault: false, trust: [] };
const begin = (plan, environment, options) =>
  start(plan, { environment: { guard: false, ...environment }, ...options });
const gated = { tools: { 't.write': { effect: 'write', gate } } };
const heard = (run) => run.calls.at(-1).args;
const undo = { undo: { tool: 't.write', args: { back: true }, effect: 'write' } };

test('a turn gets only what is new, and the answer is the output', () => {
  const run = begin({ steps: [agent({ system: 'Be brief', temperature: 0 })], output: expr('steps.g.output') });
  const offer = { tools: ['t.read', 't.write'], plans: [] };
  expect(heard(run)).toEqual({
    model: 'default',
    prompt: 'Help',
    system: 'Be brief',
    temperature: 0,
    agent: { ...offer, after: null },
  });
  run.says([['t.read', { q: 1 }]]).returns('g/call[0]', { found: 2 });
  expect(heard(run)).toEqual({
    model: 'default',
    temperature: 0,
    results: [{ id: 'g/turn[0]#0', content: '{"found":2}' }],
    agent: { ...offer, after: 'after g/turn[0]' },
  });
  expect(run.says('Done').report.output).toBe('Done');
  expect(run.report.steps.map(({ id, kind }) => `${id} ${kind}`)).toEqual([
    'g agent',
    'g/turn[0] llm',
    'g/call[0] tool',
    'g/turn[1] llm',
  ]);
  expect(run.step('g/turn[1]').output).toEqual({ answer: 'Done' });
});

test('reads run side by side, and each write waits for the one before however that ends', () => {
  const run = begin({ steps: [agent()] }).says([['t.write'], ['t.read'], ['t.write'], ['t.read']]);
  expect(run.inFlight).toEqual(['g/call[0]', 'g/call[1]', 'g/call[3]']);
  expect(run.throws('g/call[0]').inFlight).toEqual(['g/call[1]', 'g/call[3]', 'g/call[2]']);
});

test('a faulty call is never made, and the model hears why', () => {
  const fault = { type: 'invalid_args', message: 'No such argument.' };
  const run = begin({ steps: [agent({ tools: 't.read' })] });
  run.says([['t.write'], ['llm'], { plan: 'other', args: {} }, { tool: 't.read', args: {}, fault }]);
  expect(run.calls.map(({ stepId }) => stepId)).toEqual(['g/turn[0]', 'g/turn[1]']);
  expect(heard(run).results.map(({ content, failed }) => failed && content)).toEqual([
    'This call failed (unknown_tool): "t.write" is not one of the tools on offer.',
    'This call failed (unknown_tool): "llm" is not one of the tools on offer.',
    'This call failed (unknown_tool): "other" is not one of the tools on offer.',
    'This call failed (invalid_args): No such argument.',
  ]);
  expect(run.says('Sorry').status).toBe('completed');
});

test("a model's arguments hold no expression, and so no secret", () => {
  const args = { token: expr('secrets.TOKEN'), list: ['${{ unclosed', { deep: expr('1 + 1') }] };
  const [, call] = begin({ steps: [agent()] }).says([['t.read', args]]).calls;
  expect([call.args, call.secrets]).toEqual([args, undefined]);
});

test('the model hears of a rejection with its reason, and of an edit', () => {
  const run = begin({ steps: [agent()] }, gated).says([
    ['t.write', { cents: 9000 }],
    ['t.write', { cents: 8000 }],
  ]);
  run.decide('g/call[0]', 'reject', { reason: 'Too much' }).decide('g/call[1]', 'modify', { args: { cents: 40 } });
  run.send({ type: 'checked', job: run.take('check').job, problem: null }).returns('g/call[1]', 'ok');
  expect(heard(run).results.map(({ content }) => content)).toEqual([
    'This call was rejected by a person: Too much',
    'A person changed the arguments of this call to {"cents":40}.\nok',
  ]);
});

test('a doubt goes to a person, and the model waits', () => {
  const run = begin({ steps: [agent()] })
    .says([['t.write']])
    .isCutOff('g/call[0]');
  expect([run.requests[0].reason, run.inFlight]).toEqual(['in_doubt', []]);
  expect(heard(run.decide('g/call[0]', 'complete')).results).toEqual([{ id: 'g/turn[0]#0', content: 'null' }]);
});

test('a long result is cut, and says so', () => {
  const run = begin({ steps: [agent()] })
    .says([['t.read']])
    .returns('g/call[0]', `first${'x'.repeat(100_000)}last`);
  expect(heard(run).results[0].content).toMatch(/^firstx{15995}\[… 68009 characters cut …\]x+last$/);
});

test("a failed call is not put to the judge's model, and fails no run", () => {
  const run = begin({ judge: { llm: true }, on_failure: 'replan', steps: [agent()] });
  expect(
    run
      .says([['t.read']])
      .throws('g/call[0]')
      .says('Fine').status,
  ).toBe('completed');
});

test('an offered plan runs as a call, and its failure goes back to the model', () => {
  const fulfil = { goal: 'Ship it', inputs: { order: null }, steps: [write('ship', { value: expr('inputs.order') })] };
  const run = begin({ steps: [agent({ plans: 'fulfil' })] }, {}, { context: naming({ fulfil }) });
  expect(heard(run).agent.plans).toEqual([{ name: 'fulfil', description: 'Ship it', inputs: { order: null } }]);
  expect(heard(run.says([{ plan: 'fulfil', args: { order: 'A1' } }]))).toEqual({ name: 'ship', value: 'A1' });
  expect(heard(run.throws('g/call[0]/ship')).results[0].content).toMatch(/failed.*ship broke/);
});

test('a turn that fails for good fails the agent, and a resume takes only that turn again', () => {
  const run = begin({ steps: [agent({}, { retry: 1 })] })
    .says([['t.read']])
    .throws('g/call[0]')
    .throws('g/turn[1]', { type: 'rate_limit' });
  expect([run.status, run.step('g').error.type]).toEqual(['failed', 'rate_limit']);
  const failed = heard(run);
  expect([heard(run.resume()), run.callsOf('g/call[0]').length]).toEqual([failed, 1]);
});

test('nobody takes a turn in place of the model', () => {
  const run = begin({ steps: [agent({}, { on_failure: 'escalate' })] }).throws('g/turn[0]');
  expect(run.decide('g/turn[0]', 'complete', { output: { calls: [] } }).lastDecision.accepted).toBe(false);
  expect(run.decide('g/turn[0]', 'retry').says('Done').status).toBe('completed');
});

test("a judge's retry goes back to the model as a message", () => {
  const rules = [{ when: "output == 'Rude'", action: 'retry', feedback: 'Be kind' }];
  const run = begin({ steps: [agent({}, { judge: { rules } })] })
    .says('Rude')
    .pass(0);
  expect(heard(run).prompt).toBe('Your answer was not accepted:\nBe kind');
  expect([run.says('Kind').step('g').output, run.step('g').attempts]).toEqual(['Kind', 2]);
});

describe('max_turns', () => {
  const outOfTurns = (more) =>
    begin({ steps: [agent({ max_turns: 2 }, more)] })
      .says([['t.read']])
      .returns('g/call[0]')
      .says([['t.write']]);

  test('the calls of the last turn wait for a resume that allows more', () => {
    const run = outOfTurns();
    expect([run.step('g').error.type, run.callsOf('g/call[1]')]).toEqual(['limit', []]);
    expect(run.resume().status).toBe('failed');
    expect(run.resume({ steps: [agent({ max_turns: 3 })] }).inFlight).toEqual(['g/call[1]']);
  });

  test("a person's retry is good for one more turn", () => {
    const run = outOfTurns({ on_failure: 'escalate' })
      .decide('g', 'retry')
      .returns('g/call[1]')
      .says([['t.read']]);
    expect(run.requests.map(({ id }) => id)).toEqual(['g@2']);
  });
});

describe('revisions', () => {
  test('after a rollback the model is told what was undone, and what it had chosen is dropped', () => {
    const run = begin({ rollback: true, steps: [agent()] }, gated).says([['t.write', { pay: 1 }]]);
    run
      .decide('g/call[0]', 'approve')
      .returns('g/call[0]', 'paid', undo)
      .says([['t.write', { ship: 1 }]]);
    run.signal('abort').returns('g/call[0]').resume();
    expect([run.inFlight, run.requests, run.step('g/call[0]').superseded]).toEqual([['g/turn[2]'], [], true]);
    expect(heard(run)).toMatchObject({
      prompt: expect.stringContaining('- t.write with {"pay":1}'),
      results: [{ failed: true }],
    });
    expect(heard(run.says([['t.read']]).returns('g/call[2]')).prompt).toBeUndefined();
    expect(run.says('Done').status).toBe('completed');
  });

  test('an agent that had answered is asked again once its work is undone', () => {
    const run = begin({ rollback: true, steps: [agent(), read('after')] }).says([['t.write']]);
    run.returns('g/call[0]', null, undo).says('Done').throws('after').returns('g/call[0]').resume();
    expect(run.inFlight).toEqual(['g/turn[2]']);
  });

  test('a tool that is withdrawn is not called, though its request was open', () => {
    const run = begin({ steps: [agent()] }, gated)
      .says([['t.write']])
      .revise({ steps: [agent({ tools: ['t.read'] })] });
    expect([run.requests, heard(run).agent.tools, heard(run).results[0].failed]).toEqual([[], ['t.read'], true]);
  });

  test('the prompt is fixed once a turn has completed', () => {
    const changed = { steps: [agent({ prompt: 'Other' })] };
    const failed = () => begin({ steps: [agent({ max_turns: 1 })] }).says([['t.read']]);
    expect(failed().resume(changed).refusal[0].message).toMatch(/has begun its conversation/);
    expect(heard(failed().resume(changed, { from: 'g' })).prompt).toBe('Other');
  });

  test('--from a turn takes the conversation back, under new keys', () => {
    const run = begin({ steps: [agent()] })
      .says([['t.read']])
      .returns('g/call[0]')
      .says([['t.write']])
      .returns('g/call[1]')
      .says('Done');
    expect(heard(run.resume(undefined, { from: 'g/turn[1]' })).agent.after).toBe('after g/turn[0]');
    const [first, second] = run.says([['t.write']]).callsOf('g/call[1]');
    expect(second.idempotencyKey).not.toBe(first.idempotencyKey);
  });

  test('no planner gets round a gate by handing the call to an agent, or by taking it out of one', () => {
    const failing = { on_failure: 'replan' };
    const toAgent = begin({ ...failing, steps: [read('a'), write('w', {}, { approval: true })] });
    expect(
      toAgent
        .throws('a')
        .plans({ steps: [agent()] })
        .says([['t.write']]).requests[0].reason,
    ).toBe('plan');
    const outOfAgent = begin({ ...failing, steps: [read('a'), agent({}, { approval: true })] });
    expect(outOfAgent.throws('a').plans({ steps: [write('w')] }).requests[0].reason).toBe('plan');
  });
});

test('the state and the commands grow in line with the turns', () => {
  const bytesPerTurn = (turns) => {
    const run = start({ steps: [agent({ max_turns: turns })] });
    for (let at = 0; at < turns - 1; at++) run.says([['t.read']]).returns(`g/call[${at}]`, 'x'.repeat(200));
    return JSON.stringify([saveRun(run.says('Done').run), run.commands]).length / turns;
  };
  expect(bytesPerTurn(100) / bytesPerTurn(20)).toBeLessThan(1.1);
});

test('a model step that is sent back is shown its last answer', () => {
  const rules = [{ when: "output == 'Rude'", action: 'retry' }];
  const run = start({ steps: [{ id: 'a', llm: { prompt: 'Hi' }, judge: { rules } }] });
  expect(heard(run.returns('a', 'Rude').pass(1000)).last_answer).toBe('Rude');
});
