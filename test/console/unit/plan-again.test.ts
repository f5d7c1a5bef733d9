import { expect, test } from 'vitest';
import { planAgain } from '../../../src/console/plans/plan-again.js';

const from = (kind) => ({ trigger: { name: 'ticket', kind } });

test('the inputs that a webhook gave stay untrusted when its run is started again', () => {
  expect(planAgain({ inputs: { text: null, tone: 'kind' }, steps: [] }, from('webhook'))).toEqual({
    inputs: [
      { name: 'text', untrusted: true },
      { name: 'tone', default: 'kind', untrusted: true },
    ],
    steps: [],
  });
  expect(planAgain({ inputs: [{ name: 'text', type: 'string' }] }, from('webhook'))).toEqual({
    inputs: [{ name: 'text', type: 'string', untrusted: true }],
  });
});

test('any other plan starts again as it is', () => {
  const plan = { inputs: { text: null }, steps: [] };
  for (const run of [{}, from('schedule')]) expect(planAgain(plan, run)).toBe(plan);
  expect(planAgain({ steps: [] }, from('webhook'))).toEqual({ steps: [] });
});
