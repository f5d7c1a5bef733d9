import { TestWorkflowEnvironment } from '@temporalio/testing';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../src/limits.js';
import { tuningArguments } from '../../src/local/settings.js';
import { Deployment, heartbeatMs } from '../crashes/deployment.js';
import { hasSeaweed, startSeaweed } from '../support/seaweed.js';
import { expr, read, stepOf, write } from '../support/steps.js';

const namespace = 'plans';

async function startServer() {
  const server = await TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'existing-path', path: inject('temporalCli') },
      namespace,
      extraArgs: tuningArguments,
      log: { format: 'pretty', level: 'never' },
      startupTimeout: limits.stackStartMs,
    },
  });
  onTestFinished(() => server.teardown());
  return server;
}

async function startBucket() {
  const bucket = await startSeaweed();
  onTestFinished(() => bucket.stop());
  for (const [name, value] of Object.entries(bucket.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return bucket;
}

test.skipIf(!hasSeaweed())(
  'two workers share a namespace and a bucket, and one ends the run of the other',
  async () => {
    const [server, bucket] = await Promise.all([startServer(), startBucket()]);
    const site = await Deployment.open(server.address, {
      temporal: { address: server.address, namespace, heartbeat_timeout: `${heartbeatMs}ms` },
      storage: { s3: bucket.s3 },
      policy: { approve: ['t.write'] },
    });
    onTestFinished(() => site.close());
    const workers = await Promise.all([site.startWorker(), site.startWorker()]);

    const size = 3 * 1024 * 1024;
    const run = await site.client.start({
      steps: [
        read('large', { size }),
        read('held', { hold: true }),
        write('publish', { value: expr('len(steps.large.output)') }),
      ],
    });
    await site.sawCalls('held');
    const [{ pid }] = site.calls('held');
    const survivor = workers.find((worker) => worker.pid !== pid);
    await workers.find((worker) => worker.pid === pid).kill();
    site.release('held');

    expect((await run.wait()).requests).toMatchObject([{ step_id: 'publish', kind: 'approval' }]);
    expect(site.counts('publish')).toEqual([0]);
    await run.approve('publish');
    const report = await run.result();
    expect(report.status).toBe('completed');
    expect(stepOf(report, 'publish').output).toBe(size);
    expect(site.counts('large', 'held', 'publish')).toEqual([1, 2, 1]);
    expect(site.calls('publish')[0].pid).toBe(survivor.pid);

    const listing = await (await bucket.request('GET', '?list-type=2')).text();
    const sizes = [...listing.matchAll(/<Size>(\d+)</g)].map(([, bytes]) => Number(bytes));
    expect(Math.max(...sizes)).toBeGreaterThanOrEqual(size);
    expect(listing).toContain('<Key>markers/');
    expect((await server.client.workflow.getHandle(run.id).describe()).status.name).toBe('COMPLETED');
    expect((await survivor.kill('SIGTERM')).code).toBe(0);
  },
);
