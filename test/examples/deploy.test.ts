import { expect, test } from 'vitest';
import { useExample } from '../support/example.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const { project, start, sawLines } = useExample('deploy', ['--boot-ms=0']);
const deploy = (service, version) => start({ inputs: { service, version } });

test('a bad canary is rolled back, and only then does the next deploy of that service begin', async () => {
  const bad = await deploy('api', '1.1');
  expect(await bad.wait()).toMatchObject({ status: 'awaiting_input', labels: { service: 'api', version: '1.1' } });
  const good = await deploy('api', '1.2');
  expect(await good.send('canary', { healthy: true })).toMatchObject({ accepted: true, kept: true });
  await expect
    .poll(() => project.client.locks())
    .toMatchObject([{ name: 'deploy-api', holder: bad.id, waiting: [good.id] }]);

  expect(await bad.send('canary', { healthy: 'no' })).toMatchObject({ accepted: false });
  await bad.send('canary', { healthy: false, detail: '12% errors' });
  expect(await bad.result()).toMatchObject({
    status: 'failed',
    stopped_at_step: 'verdict',
    error: { message: expect.stringContaining('12% errors') },
  });
  expect(await good.result()).toMatchObject({ status: 'completed', output: { from: '1.0', to: '1.2' } });
  await agrees('deploy/plan', 'an unhealthy canary is removed', await bad.result());
  await agrees('deploy/plan', 'a healthy canary is rolled out', await good.result());
  expect(await sawLines(7)).toEqual([
    `api: canary 1.1 started by ${bad.id}`,
    'api: canary 1.1 removed',
    `api: canary 1.2 started by ${good.id}`,
    ...[0, 1, 2].map((at) => `api: instance ${at} runs 1.2`),
    'api: canary 1.2 removed',
  ]);
});

test('a rollout that breaks off puts the old version back, and asks nobody', async () => {
  const run = await deploy('web', '2.0-broken');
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
