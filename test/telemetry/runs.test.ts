import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { createWorker } from '../../src/worker.js';
import { apiKey, judgment, useModels } from '../support/models.js';
import { useProject } from '../support/project.js';
import { read, write } from '../support/steps.js';
import { startCollector, until } from './collector.js';

vi.stubEnv('OTEL_EXPORTER_OTLP_PROTOCOL', 'http/json');
vi.stubEnv('OTEL_SERVICE_NAME', 'shop');
const collector = await startCollector();
afterAll(collector.close);

const models = useModels();
const lost = {
  name: 'lost',
  run: () => Promise.reject(Object.assign(new Error('confidential'), { type: 'timeout' })),
  reconcile: () => ({ done: true }),
};
const project = useProject({
  tools: [lost],
  config: () => ({
    telemetry: { otlp: collector.url },
    models: {
      default: models.entry('openai', { model: 'first', fallback: ['spare'] }),
      spare: models.entry('anthropic', { model: 'second' }),
    },
    planner: { model: 'default' },
    policy: { guard: false },
    notify: [{ on: ['failed'], tool: 't.read', args: {} }],
  }),
});

async function ended(plan, options = {}) {
  const run = await project.client.start(plan, options);
  await run.result();
  return run;
}

const distinct = (spans, field) => [...new Set(spans.map((span) => span[field]))];
const rowsOf = (spans, ...fields) => spans.map((span) => fields.flatMap((field) => span[field] ?? []).join(' ')).sort();

test('a run is one trace, with a span for each attempt and nothing of its data', async () => {
  const value = 'confidential';
  const run = await ended({
    id: 'order',
    rollback: true,
    steps: [
      read('flaky', { value, fail: { times: 1, type: 'busy' } }, { retry: { attempts: 2, delay: '1ms' } }),
      read('each', { value }, { for_each: [1, 2] }),
      write('paid', { value, undo: true }),
      { id: 'doubted', tool: 'lost' },
      read('last', { fail: { type: `bad ${apiKey}` } }, { retry: 1 }),
    ],
  });
  const spans = await collector.spansOf(run.id);
  const root = spans.find((span) => !span.parentSpanId);
  const attempts = spans.filter((span) => span !== root);
  expect(root).toMatchObject({
    name: 'run order',
    'dplan.status': 'failed',
    'service.name': 'shop',
    status: { code: 2 },
  });
  expect(rowsOf(attempts, 'name', 'dplan.step.id', 'dplan.attempt', 'dplan.outcome', 'error.type')).toEqual([
    'lost doubted 1 threw timeout',
    'notify t.read 1 returned',
    'reconcile lost doubted 1 returned',
    't.read each[0] 1 returned',
    't.read each[1] 1 returned',
    't.read flaky 1 threw busy',
    't.read flaky 2 returned',
    't.read last 1 threw bad [secret STAND_IN_KEY]',
    't.write paid 1 returned',
    'undo t.write paid 1 returned',
  ]);
  expect(distinct(spans, 'traceId')).toHaveLength(1);
  expect(distinct(spans, 'spanId')).toHaveLength(spans.length);
  expect(distinct(attempts, 'parentSpanId')).toEqual([root.spanId]);
  expect(Number(attempts[0].startTimeUnixNano)).toBeGreaterThan(Number(root.startTimeUnixNano));
  expect(Number(attempts[0].endTimeUnixNano)).toBeLessThan(Number(root.endTimeUnixNano));
  expect(JSON.stringify(spans)).not.toMatch(new RegExp(`confidential|broke|${apiKey}`));
});

test('model calls and the calls of an agent have the GenAI attributes', async () => {
  const plan = JSON.stringify({ steps: [] });
  models.script({ status: 503 }, 'confidential', judgment('accept'), { calls: [['t__read']] }, 'Done', plan);
  const run = await ended({
    steps: [
      { id: 'ask', llm: { prompt: 'confidential' }, judge: { criteria: 'It is polite' } },
      { id: 'support', agent: { prompt: 'confidential', tools: ['t.read'] } },
      { id: 'rest', plan: { goal: 'confidential' } },
    ],
  });
  const spans = await collector.spansOf(run.id);
  const fields = ['operation.name', 'provider.name', 'request.model', 'usage.input_tokens', 'usage.output_tokens'];
  const calls = spans.filter((span) => span.parentSpanId);
  expect(rowsOf(calls, 'dplan.step.id', 'dplan.role', ...fields.map((field) => `gen_ai.${field}`))).toEqual([
    'ask judge chat openai first 100 20',
    'ask step chat anthropic second 100 20',
    'rest planner chat openai first 100 20',
    'support/call[0] step execute_tool',
    'support/turn[0] step chat openai first 100 20',
    'support/turn[1] step chat openai first 100 20',
  ]);
  expect(spans).toContainEqual(
    expect.objectContaining({ name: 'execute_tool t.read', 'gen_ai.agent.name': 'support' }),
  );
  expect(distinct(spans, 'traceId')).toHaveLength(1);
  expect(JSON.stringify(spans)).not.toContain('confidential');
});

test('a resume stays in the trace, and another run of the id does not', async () => {
  const plan = { id: 'p', steps: [read('once', { fail: { times: 1 } }, { retry: 1 })] };
  const run = await ended(plan);
  await (await run.resume()).result();
  const spans = await collector.spansOf(run.id, 2);
  expect(rowsOf(spans, 'name', 'dplan.status')).toEqual([
    'notify t.read',
    'resume p completed',
    'run p failed',
    't.read',
    't.read',
  ]);
  expect(distinct(spans, 'traceId')).toHaveLength(1);
  expect(distinct(spans, 'parentSpanId').sort()).toEqual([
    spans.find(({ name }) => name === 'run p').spanId,
    undefined,
  ]);

  const { taskQueue } = project;
  await project.temporal.workflow.execute('runPlan', { workflowId: run.id, taskQueue, args: [{ plan }] });
  expect(distinct(await collector.spansOf(run.id, 3), 'traceId')).toHaveLength(2);
});

test('a run keeps its trace on the next worker, and a stopping worker sends its last spans', async () => {
  const config = { ...project.config, temporal: { ...project.config.temporal, taskQueue: `${project.taskQueue}-2` } };
  const client = await PlanClient.connect({ config });
  onTestFinished(() => client.close());
  const working = async (work) => (await createWorker({ config, tools: project.tools })).runUntil(work);
  const plan = { steps: [read('before'), read('after', {}, { approval: true })] };
  const run = await working(async () => {
    const started = await client.start(plan);
    await started.wait();
    return started;
  });
  await working(async () => {
    await run.approve('after');
    await run.result();
  });
  const spans = collector.spans.filter((span) => span['dplan.run.id'] === run.id);
  expect(rowsOf(spans, 'dplan.step.id', 'dplan.status')).toEqual(['after', 'before', 'completed']);
  expect(distinct(spans, 'traceId')).toHaveLength(1);
});

test('runs go on while the collector hangs', async () => {
  const before = collector.requests.length;
  collector.status = null;
  onTestFinished(() => void (collector.status = 200));
  await ended({ steps: [read('a')] });
  await until(() => collector.requests.length > before);
  const { closed } = collector.requests[before];
  expect(await Promise.race([closed.then(() => 'gave up'), ended({ steps: [] }).then(() => 'ran')])).toBe('ran');
});
