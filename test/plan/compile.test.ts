import { expect, it } from 'vitest';
import { z } from 'zod';
import { checkPlan } from '../../src/plan/check/plan.js';
import { planSchema } from '../../src/plan/index.js';

function compiled(plan: unknown) {
  const { checked, diagnostics } = checkPlan(plan, {});
  if (!checked) throw new Error(JSON.stringify(diagnostics));
  expect(checkPlan(JSON.parse(JSON.stringify(checked.source)), {}).checked).toStrictEqual(checked);
  return checked;
}

const stepOf = (fields: object) =>
  compiled({
    steps: [
      { id: 'a', ...fields },
      { id: 'b', tool: 't' },
    ],
  }).root.steps[0];
const anyText: unknown = expect.any(String);

it('normalises spellings, and fills in only the id', () => {
  const steps = [
    { id: 1, tool: 't', arguments: { depends_on: 'X' }, description: null },
    { id: 2, tool: 't', depends_on: 1 },
  ];
  expect(compiled({ on_failure: 'Continue', steps }).source).toEqual({
    id: 'plan',
    on_failure: 'continue',
    steps: [
      { id: '1', tool: 't', args: { depends_on: 'X' } },
      { id: '2', tool: 't', needs: ['1'] },
    ],
  });
});

it('compiles settings, with their defaults', () => {
  const defaults = { concurrency: 16, onFailure: 'stop', rollback: false, judge: { rules: [], llm: false } };
  expect(compiled({ steps: [] }).settings).toEqual({
    ...defaults,
    budget: { replans: 3 },
    externalPlanner: false,
    rolling: null,
  });
  expect(
    compiled({ goal: 'g', rolling: {}, planner: 'external', budget: { cost_usd: 2, duration: '1m' } }),
  ).toMatchObject({
    root: { goal: { description: 'g', success_criteria: [], constraints: [] }, steps: [] },
    settings: {
      budget: { costUsd: 2, durationMs: 60_000 },
      externalPlanner: true,
      rolling: { window: 3, maxRounds: 20 },
    },
  });
});

it.each([
  [{ approval: false, optional: false, run_if: 'all' }, {}],
  [{ approval: 'Go?' }, { approval: { message: 'Go?', onTimeout: 'reject' } }],
  [{ approval: { timeout: 2, on_timeout: 'ABORT' } }, { approval: { timeoutMs: 2000, onTimeout: 'abort' } }],
  [{ retry: 5 }, { retry: { attempts: 5, delayMs: 1000, backoff: 2, maxDelayMs: 60_000 } }],
  [
    { retry: { delay: '5m', on: 'x' } },
    { retry: { attempts: 3, delayMs: 3e5, backoff: 2, maxDelayMs: 3e5, on: ['x'] } },
  ],
  [
    { expect: ['x'], timeout: '250ms' },
    { expect: { type: 'object', required: ['x'] }, timeoutMs: 250 },
  ],
  [
    { when: false, run_if: 'any', optional: true },
    { when: 'false', runIf: 'any', optional: true },
  ],
  [{ for_each: [1], tolerate: '5%', batch: 2 }, { forEach: { list: [1], tolerate: { percent: 5 }, batch: 2 } }],
  [{ until: { when: 'output.done' } }, { until: { when: 'output.done', everyMs: 10_000, timeoutMs: 3_600_000 } }],
  [
    { undo: { tool: 'u' }, estimate: { duration: 1 } },
    { undo: { tool: 'u', args: {}, alsoFailed: false }, estimateMs: 1000 },
  ],
  [
    { judge: { rules: [{ when: 'success', action: 'Accept' }] } },
    { judge: { rules: [{ id: 'rule-1', when: 'success', action: 'accept', priority: 0 }] } },
  ],
])('compiles %j', (fields, expected) => {
  const common = { id: 'a', action: { kind: 'tool', tool: 't' }, needs: [], digest: anyText, callDigest: anyText };
  expect(stepOf({ tool: 't', ...fields })).toStrictEqual({ ...common, ...expected });
});

it.each([
  [{ llm: { prompt: 'p' } }, { kind: 'llm', prompt: 'p' }],
  [{ code: { language: 'Python', source: '${{' } }, { kind: 'code', language: 'python', source: '${{' }],
  [{ plan: 'other' }, { kind: 'plan', name: 'other' }],
  [{ plan: { goal: 'g' } }, { kind: 'plan', goal: { description: 'g' } }],
  [{ plan: { steps: [{ id: 'c', wait: 1 }] } }, { inline: { steps: [{ action: { kind: 'wait', duration: 1 } }] } }],
  [{ task: 'Do it' }, { kind: 'task', text: 'Do it' }],
])('compiles the action %j', (fields, action) => {
  expect(stepOf(fields)?.action).toMatchObject(action);
});

it('adds the steps that expressions read to needs, without changing the default order', () => {
  const args = { both: '${{ steps.a.output }} ${{ steps.b.output }}' };
  const steps = [
    { id: 'a', tool: 't', undo: { tool: 'u', args } },
    { id: 'b', tool: 't' },
  ];
  expect(compiled({ steps })).toMatchObject({
    root: { order: 'listed', steps: [{ needs: ['b'] }, {}] },
    tools: ['t', 'u'],
  });
  expect(compiled({ steps: [{ id: 'a', tool: 't', needs: [] }] }).root.order).toBe('graph');
});

it('changes each digest only with what it covers', () => {
  const base = { tool: 't', args: { x: 1, y: 2 } };
  const changed = (a: object, b: object) => [
    stepOf(a)?.digest !== stepOf(b)?.digest,
    stepOf(a)?.callDigest !== stepOf(b)?.callDigest,
  ];
  const sub = (description: string) => ({ plan: { steps: [{ id: 'c', tool: 't', description }] } });
  expect(
    changed(base, { tool: 't', args: { y: 2, x: 1 }, description: 'd', metadata: 1, estimate: { duration: 1 } }),
  ).toEqual([false, false]);
  expect(changed(sub('one'), sub('two'))).toEqual([false, false]);
  expect(changed(base, { ...base, approval: true })).toEqual([true, false]);
  expect(changed(base, { ...base, needs: 'b' })).toEqual([true, false]);
  expect(changed(base, { ...base, args: JSON.parse('{"x": 1, "y": 2, "__proto__": 3}') as object })).toEqual([
    true,
    true,
  ]);
});

it('describes every field in its JSON Schema', () => {
  const fields: [string, { description?: string }][] = [];
  JSON.stringify(z.toJSONSchema(planSchema), (key, value: Record<string, object>) => {
    if (key === 'properties') fields.push(...Object.entries(value));
    return value;
  });
  expect(fields.map(([name]) => name)).toContain('max_delay');
  expect(fields.filter(([, field]) => !field.description)).toEqual([]);
});
