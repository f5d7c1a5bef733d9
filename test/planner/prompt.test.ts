// Whatever the prompt says must pass the checks, and do what it says.
import { describe, expect, test } from 'vitest';
import { planForGoal, rollingPlanForGoal } from '../../src/cli/goal.js';
import { expressionGuide } from '../../src/expression/guide.js';
import { expand } from '../../src/expression/index.js';
import { limits } from '../../src/limits.js';
import { plannerPrompt } from '../../src/models/planner-prompt.js';
import { checkAnswer } from '../../src/plan/revision.js';
import { emptyContext } from '../../src/protocol.js';
import { resourcesWith } from '../activities/resources.js';
import { prepare, start } from '../engine/scenario.js';

const available = { actions: ['tool'], tools: [], models: [], plans: [], secrets: [] };
const promptFor = (context, more) =>
  plannerPrompt({ ...emptyContext('p', 1), ...context }, { ...available, ...more }, { queries: [], lookupsLeft: 3 });
const tool = (name) => ({ name, effect: 'read', input: { type: 'object' }, run: () => null });
const { checkContext } = (
  await resourcesWith(
    { secrets: { TOKEN: { env: 'TOKEN', tools: ['t.read'] } } },
    ['t.read', 'example.list_orders', 'example.refund_order', 'example.get_refund'].map(tool),
  )
).catalog;
const read = (id, args) => ({ id, tool: 't.read', args });
const options = { environment: { planner: { timeoutMs: 1000, maxTokens: 1000 } } };
const examplesIn = (text) => [...text.matchAll(/`(\$\{\{ .*? \}\})`/g)].map(([, example]) => example);

function faultsOf(answer, inputs) {
  const source = { inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, null])) };
  const baseline = { source, inputs, kept: [], locked: [], named: {}, bound: true, window: null };
  return checkAnswer(answer, baseline, checkContext).diagnostics;
}

test('the worked example passes the checks, with no warning', async () => {
  const { system } = await promptFor({ goal: 'Ship' });
  expect(faultsOf(JSON.parse(/```json\n([^]*?)```/.exec(system)[1]), { customer: 'c' })).toEqual([]);
});

test('every example of an expression passes the checks, and has a value', async () => {
  const { system, prompt } = await promptFor({ goal: 'Ship', plan: { steps: [] } });
  expect(system).toContain(expressionGuide);
  expect(system + prompt).not.toMatch(/\{\{\w+\}\}/);
  const examples = examplesIn(system + prompt);
  expect(examples).toHaveLength(
    (system.replace(/```json[^]*?```/, '') + prompt).match(/\$\{\{ (?!expressions)/g).length,
  );
  const inputs = { city: 'Oslo', 'dry-run': true };
  const fetch = { output: { rows: [{ id: 1, total: 101 }] }, status: 'completed', error: null };
  const names = { inputs, steps: { fetch, each: { output: [1] } }, item: 1, index: 0, previous: null };
  for (const value of examples) {
    const loop = value.includes('previous') ? { repeat: { until: 'output' } } : { for_each: [1] };
    const last = { ...read('last', { value }), ...loop, run_if: 'always' };
    expect(faultsOf({ steps: [read('fetch'), { ...read('each'), for_each: [1] }, last] }, inputs), value).toEqual([]);
    expect(expand(value, { ...names, secrets: { TOKEN: 't' } }), value).toBeDefined();
  }
});

test('each input comes with an expression that reads it', async () => {
  const inputs = { city: 'Oslo', 'dry-run': true, 'first name': 'Ann' };
  const { prompt } = await promptFor({ context: inputs });
  const output = [...prompt.matchAll(/<data>(.*)<\/data>/g)].map(([, line]) => JSON.parse(line).read);
  expect(faultsOf({ steps: [], output }, inputs)).toEqual([]);
  expect(expand(output, { inputs })).toEqual(Object.values(inputs));
});

describe('after a failure', () => {
  /** Does what the prompt says: lists the plan that it shows, and reads `address` as it says in the step `next`. */
  async function replan(scenario, address, mend) {
    const { job, basis, context } = scenario.take('plan');
    const { prompt } = await promptFor(context);
    const [value] = examplesIn(prompt.split('\n').find((line) => line.startsWith(`- \`${address}\``)));
    const { steps } = JSON.parse(/# The current plan\n\n(.*)/.exec(prompt)[1]);
    const answer = { steps: mend(steps, read('next', { value })) };
    const { checked, diagnostics } = checkAnswer(answer, basis, checkContext);
    expect(diagnostics).toEqual([]);
    const revised = { plan: checked, environment: prepare({ steps: [] }, options).environment, done: false };
    scenario.send({ type: 'planned', job, planned: { revised } });
    while (scenario.requests.length > 0)
      scenario.signal('decide', { request_id: scenario.requests[0].id, decision: 'approve' });
    while (scenario.inFlight.length > 0) scenario.returns(scenario.inFlight[0], 'later');
    expect([scenario.status, scenario.callsOf(address).length]).toEqual(['completed', 1]);
    return scenario.calls.at(-1).args.value;
  }
  const failing = (steps, more) => start({ on_failure: 'replan', concurrency: 1, steps }, { ...options, ...more });
  const pair = [read('s'), read('bad')];
  const inside =
    (mend) =>
    ([outer], next) => [{ ...outer, plan: { ...outer.plan, steps: mend(outer.plan.steps, next) } }];
  const afterFirst = ([first], next) => [first, next];

  test.each(['s', 'fetch-all', '1'])('the step %j is read as the prompt says', async (id) => {
    const scenario = failing([read(id), read('bad')])
      .returns(id, 'found')
      .throws('bad');
    expect(await replan(scenario, id, (_, next) => [next])).toBe('found');
  });

  test('so is a step that the planner wrote under --goal', async () => {
    const scenario = start(
      { ...planForGoal('Ship', ['who']), on_failure: 'replan' },
      { ...options, inputs: { who: 'A' } },
    );
    scenario.plans({ steps: [read('s', { who: '${{ inputs.who }}' }), read('bad')] }).decide('plan', 'approve');
    scenario.returns('plan/s', 'found').throws('plan/bad');
    expect(await replan(scenario, 'plan/s', inside(afterFirst))).toBe('found');
  });

  test('so is a step of a sub-plan in a sub-plan', async () => {
    const scenario = failing([{ id: 'a', plan: { steps: [{ id: 'b', plan: { steps: pair } }] } }]);
    scenario.returns('a/b/s', 'found').throws('a/b/bad');
    expect(await replan(scenario, 'a/b/s', inside(inside(afterFirst)))).toBe('found');
  });

  test.each([{ for_each: [1, 2] }, { repeat: { until: 'index == 1' } }])('so is an instance of %j', async (loop) => {
    const scenario = failing([{ ...read('each'), ...loop }]);
    scenario.returns('each[0]', 'found').throws('each[1]');
    expect(await replan(scenario, 'each[0]', afterFirst)).toBe('found');
  });

  test("so is a step in an instance's sub-plan", async () => {
    const scenario = failing([{ id: 'each', for_each: [1], plan: { steps: pair } }]);
    scenario.returns('each[0]/s', 'found').throws('each[0]/bad');
    expect(await replan(scenario, 'each[0]/s', inside(afterFirst))).toBe('found');
  });

  test.each([
    ['a named plan', [{ id: 'a', plan: 'billing' }], 'a/s'],
    ['a goal in a loop', [{ id: 'a', for_each: [1], plan: { goal: 'Ship' } }], 'a[0]/s'],
    ['an agent', [{ id: 'a', agent: { prompt: 'Go' } }], 'a/call[0]'],
    ['a step that was dropped', [], 'a[0]'],
  ])('no expression is offered for a step inside %s', async (_, steps, id) => {
    const { prompt } = await promptFor({ plan: { steps }, completed_steps: [{ id, description: null, result: 1 }] });
    expect(prompt).toContain(`- \`${id}\`. No expression can read it.`);
  });
});

test('the prompt shows each call, and why one was rejected', async () => {
  const step = (id) => ({ id, description: null, tool: `shop.${id}`, args: { order: id } });
  const { prompt } = await promptFor({
    plan: { steps: [] },
    completed_steps: [{ ...step('get'), result: 7 }],
    failed_steps: [{ ...step('ship'), error: { type: 'tool_error', message: 'No van.' }, attempts: 2 }],
    rejected_steps: [{ ...step('refund'), reason: 'Half at most.' }],
  });
  expect(prompt).toMatch(/\(shop\.get\).*\n.*"order":"get".*\n {2}Result: <data>7/);
  expect(prompt).toMatch(/\(shop\.ship\)\. Attempts: 2\.\n.*"order":"ship".*\n {2}Error: .*No van/);
  expect(prompt).toMatch(/\(shop\.refund\).*\n.*"order":"refund".*\n {2}Reason: <data>"Half at most/);
});

test('large arguments hide neither a result nor a small argument, and a long run still fits', async () => {
  const args = { before: 'x'.repeat(100_000), path: 'notes.md', after: 'x'.repeat(100_000) };
  const step = { description: null, tool: 't.read', args, result: 'y'.repeat(15_000) };
  const told = async (count) => {
    const completed_steps = Array.from({ length: count }, (_, at) => ({ ...step, id: `n${at}` }));
    return (await promptFor({ plan: { steps: [] }, completed_steps })).prompt;
  };
  expect(await told(1)).toMatch(/"path":"notes.md"[^]*<data>"y{15000}"/);
  const long = await told(1000);
  expect(long).toMatch(/900 earlier steps[^]*steps\.n999\.output/);
  expect(long.length).toBeLessThan(3 * limits.models.resultCharacters);
});

test('under --goal --rolling, each round waits for an approval', () => {
  const scenario = start(rollingPlanForGoal('Ship', []), options);
  for (const [round, id] of ['a', 'b'].entries()) {
    scenario.plans({ steps: [read(id)] });
    expect([scenario.status, scenario.inFlight]).toEqual(['awaiting_approval', []]);
    scenario.signal('decide', { request_id: `replan@${round + 1}`, decision: 'approve' }).returns(id);
  }
  expect(scenario.plans({ done: true, output: 7 }).report).toMatchObject({ status: 'completed', output: 7 });
});
