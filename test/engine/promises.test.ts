// Corners in which a promise is easy to break. Most involve a revision or a resume.
import { expect, test } from 'vitest';
import { expr, read, write } from '../support/steps.js';
import { start } from './scenario.js';

test('a loop that is left out while its instance is escalated shows the error', () => {
  const run = start({ on_failure: 'escalate', steps: [read('a', {}, { for_each: [1] })] }).throws('a[0]');
  expect(run.revise({ steps: [] }).step('a')).toMatchObject({ status: 'failed', error: { type: 'tool_error' } });
});
