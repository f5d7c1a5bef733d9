import { expect, test } from 'vitest';
import { useExample } from '../support/example.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const { start, sawLines } = useExample('deploy', ['--boot-ms=0']);

test('a rollout that breaks off puts the old version back, and asks nobody', async () => {
  const run = await start({ inputs: { service: 'web', version: '2.0-broken' } });
  await run.wait();
  await run.send('canary', { healthy: true });
  expect(await run.wait()).toMatchObject({ status: 'failed', stopped_at_step: 'rollout' });
  await agrees('deploy/plan', 'a rollout that breaks off puts the old version back', await run.wait());
  expect(await sawLines(7)).toEqual([
    `web: canary 2.0-broken started by ${run.id}`,
    ...[0, 1].map((at) => `web: instance ${at} runs 2.0-broken`),
    ...[0, 1, 2].map((at) => `web: instance ${at} runs 1.0`),
    'web: canary 2.0-broken removed',
  ]);
});
