// Quick reads that share an activity. The worker's side is played by its real cursor.
import { describe, expect, test } from 'vitest';
import { StretchCursor } from '../../src/calls/stretch.js';
import { limits } from '../../src/limits/versioned.js';
import { expr, read, write } from '../support/steps.js';
import { Scenario } from './scenario.js';

const { quickMs, slowMs } = limits.sharing;
const returned = (output, more = {}) => ({ outcome: { kind: 'returned', output }, calls: 1, ms: 1, ...more });
const threw = { outcome: { kind: 'threw', error: { type: 'tool_error', message: 'Broke.' } }, calls: 1, ms: 1 };
const lost = {
  outcome: { kind: 'cut_off', error: { type: 'timeout', message: 'Lost.' }, mayBeAlive: false },
  calls: 1,
};
const echo = ({ args }) => (args.broken ? threw : returned(args.value ?? null));
const reads = (...ids) => ids.map((id) => read(id));
const after = (id, need) => read(id, { value: expr(`steps.${need}.output + 1`) });
const chain = [read('a', { value: 1 }), after('b', 'a'), after('c', 'b')];

class Activity {
  made = [];
  private readonly held = new Map();
  private readonly cursor;
  readonly job;

  /** Makes every call that it may. Those of the `slow` steps stay open. */
  constructor(
    private readonly run: Sharing,
    slow: string[],
  ) {
    const { job, stretch } = run.take('stretch');
    this.job = job;
    this.cursor = new StretchCursor(JSON.parse(JSON.stringify(stretch)));
    for (let next = this.cursor.next(); next; next = this.cursor.next()) {
      const [at, call] = next;
      this.made.push(call);
      if (slow.includes(call.stepId)) this.held.set(call.stepId, next);
      else this.cursor.end(at, echo(call));
    }
    this.cursor.stop();
  }

  get ids() {
    return this.made.map(({ stepId }) => stepId);
  }

  keyOf = (id) => this.made.find(({ stepId }) => stepId === id).idempotencyKey;

  returns(id) {
    const [at, call] = this.held.get(id);
    this.cursor.end(at, { ...echo(call), ms: slowMs + 1 });
    return this;
  }

  /** Gives the event that it has sent. */
  signals() {
    const event = { type: 'reported', job: this.job, report: this.cursor.report().report };
    this.run.send(event);
    this.cursor.forget(event.report);
    return event;
  }

  ends = () => this.run.send({ type: 'stretched', job: this.job, report: this.cursor.report().report });
  isLost = () => this.run.send({ type: 'stretched', job: this.job, lost });
}

class Sharing extends Scenario {
  answers(id, result = returned(null)) {
    const { job } = this.take('call', ({ call }) => call.stepId === id);
    return this.send({ type: 'called', job, result });
  }

  works(...slow) {
    return new Activity(this, slow);
  }

  logged(type) {
    return this.run.state.events.filter((event) => event.type === type);
  }

  /** The steps of each open stretch. */
  get stretches() {
    const open = [...this.open.values()].filter(({ type }) => type === 'stretch');
    return open.map(({ stretch }) => stretch.calls.map(({ stepId }) => stepId));
  }

  get drops() {
    return this.logged('results_dropped').map(({ step_id, count, reason }) => [step_id, count, reason]);
  }

  get cancelled() {
    return this.commands.filter(({ type }) => type === 'cancel').map(({ job }) => job);
  }
}

/** A run whose first step has just shown `t.read` to be quick. */
function warm(steps, fields = {}, { environment = {}, ...options } = {}) {
  const plan = { ...fields, steps: [read('warm'), ...steps] };
  return new Sharing(plan, { ...options, environment: { sharesAfter: 1, ...environment } }).answers('warm');
}

const graph = { order: 'graph' };
const beside = (step) => ({ ...step, needs: 'warm' });

describe('a tool', () => {
  const steps = reads('a', 'b', 'c', 'd', 'e', 'f');
  const timed = (times, options = { environment: { sharesAfter: 2 } }) =>
    times.reduce((run, ms, at) => run.answers(steps[at].id, returned(null, { ms })), new Sharing({ steps }, options));

  test.each([
    [[quickMs], []],
    [[quickMs, quickMs], [['c', 'd', 'e', 'f']]],
    [[1, quickMs + 1], []],
    [[1, undefined], []],
    [[1, slowMs, 1], [['d', 'e', 'f']]],
    [[1, slowMs + 1, 1], []],
    [[1, slowMs + 1, 1, 1], [['e', 'f']]],
  ])('that has answered in %j ms shares %j', (times, stretches) => {
    expect(timed(times).stretches).toEqual(stretches);
  });

  test.each([
    ['sharing is off', {}],
    ['the run follows the first rules', { version: 1, environment: { sharesAfter: 2 } }],
  ])('goes alone when %s', (_, options) => {
    expect(timed([1, 1, 1], options).inFlight).toEqual(['d']);
  });

  test.each([
    ['spends', returned(null, { usage: { tokens: 1, costUsd: 0 } })],
    ['throws', threw],
  ])('is not quick for a call that %s', (_, result) => {
    const plan = { steps: [read('x', {}, { optional: true }), ...steps] };
    expect(new Sharing(plan, { environment: { sharesAfter: 1 } }).answers('x', result).inFlight).toEqual(['a']);
  });

  test('has an ordinary activity for a call that nothing joins', () => {
    expect(warm(reads('a')).inFlight).toEqual(['a']);
  });
});

describe('what never shares', () => {
  const rules = [{ id: 'never', when: 'false', action: 'fail' }];

  test.each([
    ['a write', write('x')],
    ['a tool that has not been timed', read('x', {}, { tool: 't.other' })],
    ['a gated read', read('x', {}, { approval: true })],
    ['a read whose gate has a condition', read('x', {}, { approval: { when: 'false' } })],
    ['a locked read', read('x', {}, { lock: 'door' })],
    ['a read that a model judges', read('x', {}, { judge: { criteria: 'It is right' } })],
    ['a read that a rule judges', read('x', {}, { judge: { rules } })],
    ['a poll', read('x', {}, { until: { when: 'output == 1' } })],
    ['a round', read('x', {}, { repeat: { until: 'index == 1' } })],
    ['a batch', read('x', {}, { for_each: [1, 2], batch: 2 })],
    ['a model', { id: 'x', llm: { prompt: 'Say something' } }],
  ])('%s ends a stretch, and begins none', (_, step) => {
    const environment = { tools: { 't.other': { effect: 'read' } } };
    const run = warm([...reads('a', 'b'), step, ...reads('c', 'd')], {}, { environment });
    expect(run.stretches).toEqual([['a', 'b']]);
    expect(run.works().ends().stretches).toEqual([]);
  });

  test.each([
    ["the plan's rules", { judge: { rules } }, {}],
    ["the config's rules", {}, { judge: { rules: [{ ...rules[0], priority: 0 }], model: false } }],
    ['a guard on its targets', { guard: true }, { tools: { 't.read': { effect: 'read', targets: ['name'] } } }],
  ])('a read under %s', (_, fields, environment) => {
    const steps = [...reads('a', 'b'), { id: 'model', llm: { prompt: 'Say something' } }];
    expect(warm(steps, fields, { environment }).inFlight).toEqual(['a']);
  });

  test.each([
    ['a write', 'write', {}],
    ['an idempotent call', 'idempotent', {}],
    ['a write that its step calls a read', 'write', { effect: 'read' }],
  ])('%s, however quick', (_, effect, fields) => {
    const steps = ['a', 'b', 'c'].map((id) => ({ id, tool: 'http.request', ...fields }));
    const environment = { sharesAfter: 1, tools: { 'http.request': { effect } } };
    expect(new Sharing({ steps }, { environment }).answers('a').inFlight).toEqual(['b']);
  });

  test("a read under the policy's gate", () => {
    const tools = { 't.read': { effect: 'read', gate: { approve: ["args.name == 'b'"] } } };
    const run = warm(reads('a', 'b'), {}, { environment: { tools } }).answers('a');
    expect(run.requests).toMatchObject([{ step_id: 'b' }]);
  });

  test('a read under a throttle', () => {
    const tools = { 't.read': { effect: 'read', throttle: [{ queue: 'slow', when: "args.name == 'b'" }] } };
    const run = warm(reads('a', 'b'), {}, { environment: { tools } }).answers('a');
    expect([...run.open.values()].map(({ type }) => type)).toEqual(['turn']);
  });

  test('a read that is ahead, while a write is in flight', () => {
    const run = warm([write('w', {}, { needs: [] }), beside(read('a')), read('b', {}, { needs: 'a' })], graph);
    expect(run.inFlight).toEqual(['w', 'a']);
  });
});

describe('one after another', () => {
  test('the worker works out each call from the last, and the log reads step by step', () => {
    const run = warm(chain).works().ends();
    expect([run.status, run.calls.length]).toEqual(['completed', 1]);
    expect(run.step('c')).toMatchObject({ output: 3, attempts: 1 });
    const log = run.run.state.events.filter(({ step_id }) => step_id).map(({ type, step_id }) => `${type} ${step_id}`);
    expect(log).toEqual(['warm', 'a', 'b', 'c'].flatMap((id) => [`step_started ${id}`, `step_ended ${id}`]));
  });

  test('a call has the key that it would have had alone', () => {
    const steps = [read('a'), read('b', { value: expr('step.idempotency_key') })];
    const activity = warm(steps).works();
    const [alone] = warm(steps, {}, { environment: { sharesAfter: undefined } })
      .answers('a')
      .callsOf('b');
    expect(activity.made[1]).toMatchObject({ idempotencyKey: alone.idempotencyKey, args: alone.args });
  });

  test('only the part of an input that is read is sent, and only once', () => {
    const value = (need) => ({ value: expr(`steps.${need}.output + inputs.big.step`) });
    const steps = [chain[0], read('b', value('a')), read('c', value('b'))];
    const run = warm(steps, { inputs: { big: null } }, { inputs: { big: { step: 10, rest: 'unread' } } });
    expect(run.commands.at(-1).stretch.values).toEqual([10]);
    expect(run.works().ends().step('c').output).toBe(21);
  });

  test('a value that is too large ends the stretch, and does not go with it', () => {
    const steps = [...reads('a', 'b'), read('c', { value: expr('[steps.b.output, inputs.big]') })];
    const run = warm(steps, { inputs: { big: null } }, { inputs: { big: 'x'.repeat(limits.sharing.bytes) } });
    expect(JSON.stringify(run.commands.at(-1)).length).toBeLessThan(1000);
    expect(run.works().ends().inFlight).toEqual(['c']);
  });

  test('a step that is read by a computed key is left to the engine', () => {
    const steps = [...reads('a', 'b'), read('c', { value: expr("steps.b.get('instances')") })];
    expect(warm(steps).stretches).toEqual([['a', 'b']]);
  });

  test('nothing is read past a failure', () => {
    const activity = warm([read('a'), read('b', { broken: true }), read('c')]).works();
    expect(activity.ids).toEqual(['a', 'b']);
    expect(activity.ends().statuses).toMatchObject({ a: 'completed', b: 'failed', c: 'skipped' });
  });

  test('a second attempt goes alone', () => {
    const retry = { attempts: 2, on: 'tool_error', delay: '1s' };
    const run = warm([read('a', { broken: true }, { retry }), ...reads('b', 'c')]);
    expect(run.works().ends().pass(2000).callsOf('a')).toMatchObject([{ attempt: 2 }]);
  });

  test.each([
    ['steps.a.output == 1', ['a', 'b'], 'completed'],
    ['steps.a.output == 2', ['a'], 'skipped'],
    ['steps.a.output.absent == 2', ['a'], 'failed'],
  ])('under `when: %s` the worker calls %j, and the step ends %s', (when, ids, status) => {
    const activity = warm([chain[0], read('b', {}, { when })]).works();
    expect([activity.ids, activity.ends().statuses.b]).toEqual([ids, status]);
  });

  test('a result is not used for another call than the step would make', () => {
    const run = warm(chain.slice(0, 2));
    const { job } = run.take('stretch');
    const results = [returned(1), returned(7)].map((result, at) => [at, result]);
    run.send({ type: 'stretched', job, report: { begun: 2, args: [[1, { name: 'b', value: 7 }]], results } });
    expect(run.drops).toEqual([['b', 1, 'the run went another way']]);
    expect(run.callsOf('b')).toMatchObject([{ args: { value: 2 } }]);
  });

  test('nor is its key, where the arguments pass that on', () => {
    const run = warm([read('a'), read('b', { key: expr('step.idempotency_key'), value: expr('steps.a.output') })]);
    const { job } = run.take('stretch');
    run.send({ type: 'stretched', job, report: { begun: 2, args: [[1, {}]], results: [[0, returned(1)]] } });
    const [{ args, idempotencyKey }] = run.callsOf('b');
    expect(args.key).toBe(idempotencyKey);
  });
});

describe('side by side', () => {
  const loop = (fields = {}) => read('each', { value: expr('item') }, { for_each: 'range(6)', ...fields });

  function mostAtOnce({ run }) {
    let [open, most] = [0, 0];
    for (const { type } of run.state.events.filter(({ step_id }) => step_id?.startsWith('each[')))
      most = Math.max(most, (open += type === 'step_started' ? 1 : -1));
    return [most, open];
  }

  test('separate steps share', () => {
    expect(warm(reads('a', 'b', 'c').map(beside), graph).stretches).toEqual([['a', 'b', 'c']]);
  });

  test.each([
    ['its step', { concurrency: 2 }, {}],
    ['the plan', {}, { concurrency: 2 }],
  ])('a loop keeps to the `concurrency` of %s, on the worker and in the log', (_, own, fields) => {
    const run = warm([loop(own)], fields);
    expect(run.commands.at(-1).stretch.calls.map((call) => call.after ?? 0)).toEqual([0, 0, 1, 2, 3, 4]);
    run.works().ends();
    expect([run.step('each').output, mostAtOnce(run)]).toEqual([
      [0, 1, 2, 3, 4, 5],
      [2, 0],
    ]);
  });

  test('a stretch ends with its loop', () => {
    const run = warm([loop(), read('next')]);
    expect(run.works().ends().inFlight).toEqual(['next']);
  });

  test('after a worker has got through few calls, the next is given few', () => {
    const { first, least } = limits.sharing.reach;
    const run = warm([loop({ for_each: `range(${first + 10})`, concurrency: 1 })]);
    const { job, stretch } = run.take('stretch');
    run.send({ type: 'stretched', job, report: { begun: 1, args: [], results: [[0, returned(0)]] } });
    expect([stretch.calls.length, run.stretches[0].length]).toEqual([1 + first, 1 + least]);
  });
});

describe('a call that turns out slow', () => {
  test('lets finished steps end and others start, is not made twice, and sends its tool back to single calls', () => {
    const run = warm([read('each', {}, { for_each: 'range(5)', concurrency: 2 })]);
    const activity = run.works('each[1]');
    activity.signals();
    expect([activity.ids, run.inFlight]).toEqual([['each[0]', 'each[1]', 'each[2]'], ['each[3]']]);
    run.returns('each[3]').returns('each[4]');
    expect(activity.returns('each[1]').ends().status).toBe('completed');
    expect(run.calls.map(({ stepId }) => stepId)).toEqual(['warm', 'each[3]', 'each[4]']);
  });

  test('is made again if a signal says that it has an undo, which would pass every gate', () => {
    const run = warm(reads('a', 'b'), { rollback: true });
    const activity = run.works('a');
    const outcome = { kind: 'returned', output: 1, undo: { tool: 't.write', args: {} } };
    const report = { begun: 1, args: [], results: [[0, { outcome, calls: 1 }]] };
    run.send({ type: 'reported', job: activity.job, report });
    activity.returns('a').ends().returns('a').throws('b');
    expect([run.status, run.calls.map(({ tool }) => tool)]).toEqual(['failed', Array(3).fill('t.read')]);
  });

  test('may be reported twice, and after its end', () => {
    const run = warm(chain);
    const activity = run.works('b');
    const signal = activity.signals();
    expect(run.send(signal).statuses).toMatchObject({ a: 'completed', b: 'in_progress', c: 'pending' });
    activity.returns('b').ends().send(signal);
    expect([run.step('a').attempts, run.step('b').output, run.inFlight]).toEqual([1, 2, ['c']]);
  });

  test.each([
    null,
    'text',
    { begun: 1.5, args: [], results: [] },
    { begun: 3, args: [[1]], results: [] },
    { begun: 3, args: [], results: [[0, null]] },
    { begun: 3, args: [], results: [[0, { outcome: { kind: 'threw' }, calls: 1 }]] },
    { begun: 3, args: [], results: [[0, { outcome: { kind: 'other' }, calls: 1 }]] },
    { begun: 3, args: [], results: [[0, returned(9, { calls: -1 })]] },
    { begun: 3, args: [], results: [[0, returned(9, { usage: 'much' })]] },
  ])('the signal %j changes nothing', (report) => {
    const run = warm(chain);
    const activity = run.works();
    run.send({ type: 'reported', job: activity.job, report });
    expect(activity.ends().step('c').output).toBe(3);
  });

  const unreadable = { valueOf: 1, toString: 1 };
  const spending = (more) => ({ usage: { tokens: 0, costUsd: 0, ...more } });

  test.each([
    ['a time that is no number', { ms: unreadable }, {}],
    ['input tokens that are no number', spending({ inputTokens: unreadable }), {}],
    ['a problem that is no text', spending({ problem: unreadable }), {}],
    ['a refund', spending({ tokens: -1 }), {}],
    ['arguments too deep to write', {}, { deep: JSON.parse('['.repeat(20_000) + ']'.repeat(20_000)) }],
  ])('a signal with %s changes nothing', (_, more, args) => {
    const run = warm(chain);
    const activity = run.works();
    const report = { begun: 3, args: [[1, args]], results: [[0, returned(9, more)]] };
    run.send({ type: 'reported', job: activity.job, report });
    expect(activity.ends().step('c').output).toBe(3);
  });
});

describe('when the worker is lost', () => {
  test('only the steps that had begun spend an attempt, and the others get new keys', () => {
    const run = warm(chain);
    const activity = run.works();
    activity.isLost().pass(2000).returns('a', 5);
    expect(run.callsOf('a')).toMatchObject([{ attempt: 2, idempotencyKey: activity.keyOf('a') }]);
    expect(run.callsOf('b')).toMatchObject([{ attempt: 1, args: { value: 6 } }]);
    expect(run.callsOf('b')[0].idempotencyKey).not.toBe(activity.keyOf('b'));
  });

  test('what it has reported is not read again', () => {
    const run = warm(chain);
    const activity = run.works('c');
    activity.signals();
    activity.isLost().pass(2000);
    expect(run.calls.slice(1)).toMatchObject([{ stepId: 'c', attempt: 2, idempotencyKey: activity.keyOf('c') }]);
  });
});

describe('what was read ahead is dropped', () => {
  test('at a pause, even one that is over, and is read again under other keys', () => {
    const run = warm(chain);
    const first = run.works();
    run.signal('pause').signal('unpause');
    expect(first.ends().drops).toEqual([['b', 2, 'the run was paused']]);
    const second = run.works();
    expect(second.ids.map((id) => second.keyOf(id) === first.keyOf(id))).toEqual([false, false]);
    expect(second.ends().step('c')).toMatchObject({ output: 3, attempts: 1 });
  });

  test('and a slow call that nobody waits for is cancelled, once', () => {
    const run = warm(chain);
    const activity = run.works('b');
    run.signal('pause').send(activity.signals());
    expect(run.cancelled).toEqual([activity.job]);
    expect(activity.isLost().step('b')).toMatchObject({ status: 'pending', attempts: 0 });
  });

  test('at a revision, whose write waits for the worker and has a key of its own', () => {
    const run = warm(chain);
    const activity = run.works();
    run.revise({ steps: [read('warm'), chain[0], write('b', { value: expr('step.idempotency_key') }, { needs: [] })] });
    expect(run.inFlight).toEqual([]);
    expect(activity.ends().drops).toEqual([['b', 2, 'the plan was revised']]);
    const [{ idempotencyKey, args }] = run.callsOf('b');
    expect([idempotencyKey === activity.keyOf('b'), args.value]).toEqual([false, idempotencyKey]);
  });

  test('at an abort, which cancels the activity', () => {
    const run = warm(chain);
    const activity = run.works();
    expect(run.signal('abort').cancelled).toEqual([activity.job]);
    expect(activity.ends().drops).toEqual([['b', 2, 'the run is ending early']]);
    expect([run.status, run.statuses.a, run.statuses.b]).toEqual(['aborted', 'completed', 'skipped']);
  });

  test('when a write ends meanwhile', () => {
    const steps = [write('w', {}, { needs: [], approval: true }), beside(read('a')), read('b', {}, { needs: 'a' })];
    const run = warm(steps, graph);
    const activity = run.works();
    run.decide('w', 'approve').returns('w');
    expect([activity.ends().drops, run.inFlight]).toEqual([[['b', 1, 'w has written meanwhile']], ['b']]);
  });

  test('when the workflow is terminated, and a resume keeps what was reported', () => {
    const run = warm(chain);
    const first = run.works();
    const second = run.resume().answers('a', returned(5)).works('c');
    expect(run.callsOf('a')).toMatchObject([{ idempotencyKey: first.keyOf('a') }]);
    expect(second.keyOf('b')).not.toBe(first.keyOf('b'));
    second.signals();
    expect(run.resume().inFlight).toEqual(['c']);
  });
});
