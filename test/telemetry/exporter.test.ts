import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { limits } from '../../src/limits.js';
import { Exporter } from '../../src/telemetry/exporter.js';
import { Tracing } from '../../src/telemetry/index.js';
import { traceOf } from '../../src/telemetry/trace-ids.js';
import { startCollector, until } from './collector.js';

const trace = traceOf('default', 'run', 0);
const span = () => ({ name: 'probe', attributes: {}, start: Date.now(), end: Date.now() });

async function collecting(status?) {
  const collector = await startCollector(status);
  onTestFinished(collector.close);
  return collector;
}

afterEach(() => void vi.unstubAllEnvs());

test.each(['/otel', '/otel/', '/otel/v1/traces'])('closing sends what is left to %s, as protobuf', async (path) => {
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'x-api-key=open%20sesame');
  const { url, requests } = await collecting();
  const exporter = new Exporter(url + path, vi.fn());
  exporter.send(Promise.resolve(trace), span);
  await exporter.close();
  const headers = { 'content-type': 'application/x-protobuf', 'x-api-key': 'open sesame' };
  expect(requests).toMatchObject([{ url: '/otel/v1/traces', headers }]);
  expect(requests[0].body.toString('hex')).toContain(trace.traceId);
});

test('a collector that hangs gets a bounded queue, and is left when the worker stops', async () => {
  const { queuedSpans, batchSpans, exportMs } = limits.telemetry;
  const { url, requests } = await collecting(null);
  const onLoss = vi.fn();
  const exporter = new Exporter(url, onLoss);
  const flood = () => {
    for (let sent = 0; sent < queuedSpans; sent++) exporter.send(Promise.resolve(trace), span);
  };
  flood();
  await until(() => requests.length > 0);
  flood();
  expect(onLoss).toHaveBeenCalledTimes(queuedSpans - batchSpans);

  const closing = exporter.close();
  await until(() => requests.length > 1);
  const began = Date.now();
  await Promise.all([closing, ...requests.map(({ closed }) => closed)]);
  expect(Date.now() - began).toBeLessThan(exportMs - 500);
  expect(onLoss).toHaveBeenLastCalledWith(expect.stringContaining('stopped'));
});

test('a collector that refuses spans costs one line of the log', async () => {
  const { url, requests } = await collecting(401);
  const log = { warn: vi.fn() };
  const tracing = new Tracing(resolveConfig({}, '.'), url, log);
  const run = { runId: 'run', startedAt: 1, now: 2, plan: { root: { id: 'plan' } }, spent: {} };
  for (const runId of ['a', 'b', 'c']) {
    const context = { info: { namespace: 'default', workflowExecution: { runId } } };
    const before = requests.length;
    tracing.noteState(context, { saved: { run } });
    tracing.endRun(context, { events: [] });
    await until(() => requests.length > before);
  }
  await tracing.close();
  expect(log.warn.mock.calls).toEqual([['Spans were dropped', { error: '401 Unauthorized' }]]);
});
