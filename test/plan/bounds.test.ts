import { expect, test } from 'vitest';
import { limits } from '../../src/limits.js';
import { checkPlan } from '../../src/plan/index.js';

const crowd = Object.fromEntries(Array.from({ length: limits.fieldsInPlanOrStep + 1 }, (_, n) => [`k${n}`, n]));

test.each([
  ['', { steps: [], ...crowd }],
  ['steps[0]', { steps: [crowd] }],
  ['steps[0].plan', { steps: [{ id: 'a', plan: crowd }] }],
  ['steps[0].plan.steps[0]', { steps: [{ id: 'a', plan: { steps: [crowd] } }] }],
])('a crowd of unknown fields at "%s" is one diagnostic', (path, plan) => {
  expect(checkPlan(plan, {}).diagnostics).toMatchObject([{ code: 'schema', path }]);
});

test('data may have as many keys', () => {
  const steps = [{ id: 'a', tool: 'echo', args: { steps: [crowd] } }];
  expect(checkPlan({ inputs: { crowd }, metadata: crowd, steps }, {}).diagnostics).toEqual([]);
});
