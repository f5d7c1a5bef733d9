import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { createLogger } from '../../src/worker/log.js';
import { Project } from '../cli/project.js';
import { Deployment } from '../crashes/deployment.js';
import { expr, read, write } from '../support/steps.js';

async function takePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { address: `127.0.0.1:${server.address().port}`, free: () => once(server.close(), 'close') };
}

function refusal(config, env = {}) {
  const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress'), ...env });
  onTestFinished(() => project.remove());
  project.write('dplan.config.json', config);
  return project.cli('worker');
}

test('a worker logs attempts and doubts as JSON without their data, and serves metrics', async () => {
  const site = await Deployment.open(inject('temporalAddress'), { log: { level: 'debug' } });
  onTestFinished(() => site.close());
  const first = await site.startWorker();
  const doubted = await site.client.start({ steps: [write('cut', { hold: true })] });
  await site.sawCalls('cut');
  await first.kill();

  const { address, free } = await takePort();
  await free();
  const worker = await site.startWorker({ metrics: { address } });
  const run = await site.client.start({
    steps: [
      write('fine', { value: 'private value' }),
      read('each', { value: expr('item') }, { for_each: [1, 2], batch: 2 }),
      read(
        'bad',
        { name: 'private name', broken: true },
        { retry: { attempts: 2, delay: '1ms' }, on_failure: 'continue' },
      ),
    ],
  });
  await Promise.all([run.wait(), doubted.wait()]);
  const metrics = await (await fetch(`http://${address}/metrics`)).text();
  expect(metrics).toMatch(/^temporal_activity_execution_latency_count\{.*activity_type="callWrite".*\} 1$/m);

  const { code, stderr } = await worker.kill('SIGTERM');
  expect(code).toBe(0);
  expect(stderr).not.toMatch(/private|taskToken/);
  const lines = stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const line of lines) expect(Object.keys(line).slice(0, 3)).toEqual(['time', 'level', 'message']);
  const attempts = lines.filter((line) => line.run_id === run.id && line.step_id);
  expect(attempts.map(({ level, message, step_id, attempt }) => [level, message, step_id, attempt])).toEqual([
    ['debug', 'Attempt returned', 'fine', 1],
    ['debug', 'Attempt returned', 'each[0]', 1],
    ['debug', 'Attempt returned', 'each[1]', 1],
    ['warn', 'Attempt failed', 'bad', 1],
    ['warn', 'Attempt failed', 'bad', 2],
  ]);
  expect(lines).toContainEqual(
    expect.objectContaining({ level: 'warn', message: 'Write in doubt', run_id: doubted.id }),
  );
});

test('a missing namespace and a taken port are named, with no stack trace', async () => {
  const { address } = await takePort();
  const [namespace, port] = await Promise.all([
    refusal({}, { TEMPORAL_NAMESPACE: 'absent' }),
    refusal({ metrics: { address } }),
  ]);
  expect(namespace).toMatchObject({ code: 5, stderr: expect.stringMatching(/^dplan: .* no namespace "absent".*\n$/) });
  expect(port).toMatchObject({ code: 2, stderr: expect.stringContaining(`${address}: the port is taken`) });
  expect(port.stderr).not.toMatch(/^\s+at /m);
});

test.each(['localhost:9464', '127.0.0.1', '127.0.0.1:70000'])('%s is no address for metrics', (address) => {
  expect(() => resolveConfig({ metrics: { address } }, '.')).toThrow('an IP address and a port');
});

test('a terminal gets short lines at the chosen level, with no control characters', () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  const { isTTY } = process.stderr;
  process.stderr.isTTY = true;
  onTestFinished(() => {
    process.stderr.isTTY = isTTY;
    printed.mockRestore();
  });
  const log = createLogger({ level: 'warn' });
  log.info('Hidden');
  log.warn('Slow', { run_id: 'r', note: 'two words' });
  log.error('Lost', { sdkComponent: 'core', run_id: 'execution', taskToken: 'abc', error: 'gone' });
  log.warn('\x1b[2J\nforged');
  const lines = printed.mock.calls.map(([line]) => line.replace(/^\d\d:\d\d:\d\d /, ''));
  expect(lines.slice(0, 2)).toEqual(['WARN  Slow run_id=r note="two words"', 'ERROR Lost source=core error=gone']);
  expect(lines[2]).toMatch(/^WARN [ -~]+forged$/);
});
