import { expect, test } from 'vitest';
import { useProject } from '../support/project.js';

const project = useProject();
const step = (id, inputs, more = {}) => ({
  id,
  action: { function_name: 't.read' },
  inputs: { name: id, ...inputs },
  ...more,
});

test('a Hive revision reads what a completed step gave, and its faults point into it', async () => {
  const steps = [step('a', { value: '$city' }, { expected_outputs: ['place'] }), step('b', { fail: { type: 'odd' } })];
  const run = await project.client.start(
    { plan: { goal_id: 'g', context: { city: 'Oslo' }, steps } },
    { inputs: { city: 'Bodø' } },
  );
  expect((await run.wait({ until: 'blocked' })).status).toBe('needs_replan');
  const refused = await run.revise({ plan: { steps: [step('c', { value: '$plac' })] } });
  expect(refused.diagnostics.map(({ path }) => path)).toEqual(['plan.steps[0].inputs.value']);
  await run.revise({ plan: { steps: [step('c', { value: ['$place', '$city'] })] } });
  expect((await run.wait({ until: 'blocked' })).status).toBe('completed');
  expect(project.callsOf('c')[0].args.value).toEqual(['Bodø', 'Bodø']);
});

test('a list of sentences reaches the worker as it is', async () => {
  const run = await project.client.start(['Keep ${{ this }}', 'Then stop']);
  expect((await run.wait({ until: 'blocked' })).requests.map(({ message }) => message)).toEqual(['Keep ${{ this }}']);
  await run.abort();
});
