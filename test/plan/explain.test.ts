import { expect, test } from 'vitest';
import { explainPlan } from '../../src/plan/explain/index.js';
import { checkPlan, readDocument } from '../../src/plan/index.js';
import type { JsonObject, ToolFacts } from '../../src/protocol.js';

const facts: Record<string, ToolFacts> = {
  read: { effect: 'read' },
  pay: { effect: 'write', gate: { approve: ['args.cents > 100'], byDefault: false, trust: [] } },
  save: { effect: 'write', gate: { approve: [], byDefault: true, trust: ['args.get("path") == "tmp"'] } },
};

function explain(plan: object, inputs: JsonObject = {}, named: Record<string, object> = {}) {
  const read = (name: string) => readDocument(JSON.stringify(named[name]), `${name}.json`);
  const { checked, diagnostics } = checkPlan(plan, { plans: { names: () => Object.keys(named), read } });
  if (!checked) throw new Error(JSON.stringify(diagnostics));
  return explainPlan(checked, { inputs, concurrency: 8, facts: (tool) => facts[tool] ?? { effect: 'write' } });
}

const step = (id: string, duration: number, more = {}) => ({ id, tool: 'read', estimate: { duration }, ...more });
const fork = [step('a', 10), step('b', 5, { needs: 'a' }), step('c', 30, { needs: 'a' })];

test.each([
  ['a graph', { steps: fork }, 40, 'a c'],
  ['listed order', { order: 'listed', steps: fork }, 45, 'a b c'],
  ['a need of a later step', { order: 'listed', steps: [step('a', 1, { needs: 'b' }), step('b', 2)] }, 3, 'b a'],
  ['one slot', { concurrency: 1, steps: fork }, 45, 'a b c'],
  ['a wait, which holds no slot', { concurrency: 1, steps: [{ id: 'w', wait: 42 }, ...fork.slice(0, 2)] }, 42, 'w'],
  ['a loop with its own limit', { steps: [step('a', 10, { for_each: [1, 2, 3], concurrency: 2 })] }, 20, 'a'],
  ["the policy's ceiling", { steps: [step('a', 10, { for_each: 'range(9)' })] }, 20, 'a'],
  ['an empty loop', { steps: [step('a', 10, { for_each: [] }), step('b', 1)] }, 1, 'b'],
  ['a sub-plan', { steps: [{ id: 'p', plan: { steps: fork } }, step('z', 1)] }, 41, 'p/a p/c z'],
  ['no steps', { steps: [] }, 0, ''],
])('times %s', (_, plan, seconds, path) => {
  const { estimate, critical_path } = explain(plan);
  expect([estimate.duration_ms / 1000, critical_path.join(' ')]).toEqual([seconds, path]);
});

test('counts lists through the inputs of a named plan, and marks those it cannot know', () => {
  const each = { id: 'each', tool: 'read', for_each: 'inputs.list', estimate: { cost_usd: 0.1 } };
  const plan = {
    inputs: { lists: null },
    steps: [{ id: 'p', plan: 'sub', for_each: 'inputs.lists', args: { list: '${{ item }}' } }],
  };
  const named = { sub: { inputs: { list: [1] }, steps: [each] } };
  const known = explain(plan, { lists: [[1, 2], [3]] }, named);
  expect(known.steps.map(({ times }) => times)).toEqual([2, 3]);
  expect(known.estimate).toEqual({ duration_ms: 0, cost_usd: 0.3, steps_without_duration: 1, steps_without_cost: 0 });
  expect(explain(plan, {}, named).steps.map(({ times }) => times)).toEqual([null, null]);
});

test('lists writes, and gates with their source', () => {
  const later = '${{ steps.r.output }}';
  const { writes, gates } = explain({
    rollback: true,
    steps: [
      { id: 'r', tool: 'read' },
      { id: 'small', tool: 'pay', args: { cents: 1 }, undo: { tool: 'save' } },
      { id: 'large', tool: 'pay', args: { cents: 500 }, approval: true, undo: { tool: 'save' } },
      { id: 'open', tool: 'pay', args: { cents: later }, approval: true },
      { id: 'trusted', tool: 'save', args: { path: 'tmp', text: later } },
      { id: 'unsure', tool: 'save', args: { path: later } },
    ],
  });
  expect(writes.map(({ undo }) => undo)).toEqual(['save', 'save', null, null, null]);
  expect(gates.map(({ step_id, source, when, undo }) => [step_id, source, when, undo])).toEqual([
    ['small', 'default', null, true],
    ['large', 'policy', null, false],
    ['open', 'policy', 'args.cents > 100', false],
    ['open', 'plan', null, false],
    ['unsure', 'default', 'not (args.get("path") == "tmp")', false],
  ]);
});

test('says when a plan unfolds past what a run may hold', () => {
  const plan = { steps: [step('a', 1, { for_each: 'range(60000)' })] };
  expect(explain({ steps: [{ id: 'p', for_each: [1, 2], plan }] }).truncated).toBe(true);
});
