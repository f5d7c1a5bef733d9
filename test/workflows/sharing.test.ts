// Quick reads that share an activity, on a real server.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { Context } from '@temporalio/activity';
import { describe, expect, test } from 'vitest';
import { PlanClient } from '../../src/client.js';
import { limits } from '../../src/limits.js';
import { listClaims } from '../../src/storage/claims.js';
import { openStore } from '../../src/storage/index.js';
import { createWorker } from '../../src/worker.js';
import { until } from '../crashes/deployment.js';
import { collect } from '../logs/lines.js';
import { useProject } from '../support/project.js';
import { expr, read, stepOf } from '../support/steps.js';

async function historyOf({ temporal }, { id }) {
  const { events } = await temporal.workflow.getHandle(id).fetchHistory();
  const activities = events.flatMap(({ activityTaskScheduledEventAttributes: scheduled, userMetadata }) =>
    scheduled ? { type: scheduled.activityType.name, summary: String(userMetadata?.summary?.data) } : [],
  );
  const last = events.findLast(
    (event) => event.activityTaskScheduledEventAttributes ?? event.workflowExecutionSignaledEventAttributes,
  );
  return { activities, hasLastReported: Boolean(last?.workflowExecutionSignaledEventAttributes) };
}

describe('with sharing on', () => {
  /** The names of the calls that a shared activity has made. */
  const shared = new Set();
  /** As `t.read`, but `say` is logged, and `size` makes its output large. */
  async function run(args, ctx) {
    if (Context.current().info.activityType === 'callStretch') shared.add(args.name);
    if (args.say) ctx.log(args.say);
    const value = await project.tools[0].run(args, ctx);
    return args.size ? 'x'.repeat(args.size) : value;
  }
  const tools = [{ name: 'q.read', effect: 'read', input: { type: 'object' }, run }];
  const project = useProject({ config: { tools: [path.join(import.meta.dirname, 'exiting-tool.mjs')] }, tools });

  const quick = (id, args = {}, fields = {}) => read(id, args, { tool: 'q.read', ...fields });
  const warm = quick('warm', {}, { for_each: 'range(99)' });
  const beside = (step) => ({ ...step, needs: 'warm' });
  const start = (steps, fields = {}) => project.client.start({ ...fields, steps: [warm, ...steps] });
  const completes = (run, id) => until(async () => (await run.step(id)).status === 'completed');

  /** On a busy machine no tool may count as quick. So `play` is repeated until a call with its name has shared. */
  const sharing = (play) => async () => {
    for (let name; !shared.has(name);) await play((name = randomUUID()));
  };

  test(
    'a call that hangs holds up no other, and is made once',
    sharing(async (name) => {
      const steps = [beside(quick('slow', { name, hold: true, value: 1 })), beside(quick('a'))];
      const run = await start([...steps, quick('b', {}, { needs: 'a' })]);
      await completes(run, 'b');
      expect((await run.step('slow')).status).toBe('in_progress');
      project.release(name);
      expect(stepOf(await run.result(), 'slow')).toMatchObject({ output: 1, attempts: 1 });
      expect(project.callsOf(name)).toHaveLength(1);
    }),
  );

  test(
    'a call that throws, times out or returns too much fails only its own step',
    sharing(async (name) => {
      const steps = [
        quick('throws', { name, fail: {} }),
        quick('hangs', { hold: true }, { timeout: '300ms', retry: 1 }),
        quick('swells', { size: limits.outputBytes }),
        quick('fine'),
      ];
      const report = await (await start(steps.map(beside), { on_failure: 'continue' })).result();
      expect(steps.map(({ id }) => stepOf(report, id))).toMatchObject([
        { attempts: 1, error: { type: 'tool_error' } },
        { attempts: 1, error: { type: 'timeout' } },
        { attempts: 1, error: { type: 'limit' } },
        { attempts: 1, status: 'completed' },
      ]);
    }),
  );

  test(
    "a call that ends the tools' process fails only its own step",
    sharing(async (name) => {
      const args = { exit: expr('item == 99'), value: expr('item') };
      const each = read('each', args, { tool: 'apart.read', for_each: 'range(120)', retry: 1 });
      const run = await project.client.start({ on_failure: 'continue', steps: [each] });
      await run.result();
      const ended = (await collect(run.events())).filter(({ type }) => type === 'step_ended');
      const failed = ended.filter(({ status }) => status !== 'completed').map(({ step_id }) => step_id);
      expect([ended.length, failed]).toEqual([121, ['each[99]', 'each']]);
      const { activities } = await historyOf(project, run);
      if (!activities.some(({ type, summary }) => type === 'callTool' && summary.includes('each[99]')))
        shared.add(name);
    }),
  );

  test(
    'the largest output goes by signal while another call is slow, and is deleted with its run',
    sharing(async (name) => {
      const size = limits.outputBytes - 2;
      const run = await start([
        beside(quick('slow', { name: `beside ${name}`, hold: true })),
        beside(quick('large', { name, size })),
        quick('length', { name: `after ${name}`, value: expr('len(steps.large.output)') }, { needs: 'large' }),
      ]);
      await project.sawCall(`after ${name}`);
      expect(project.callsOf(`after ${name}`)[0].args.value).toBe(size);
      expect(project.callsOf(name)).toHaveLength(1);
      await project.temporal.workflow.getHandle(run.id).terminate();
      project.release(`beside ${name}`);
      await run.delete();
      expect(await listClaims(openStore(project.config), run.id)).toEqual([]);
    }),
  );

  test(
    'large inputs and outputs are read along a chain',
    sharing(async (name) => {
      const steps = [
        quick('a', { value: expr('inputs.text') }),
        quick('b', { name, value: expr('steps.a.output + inputs.text') }),
        quick('c', { value: expr('steps.b.output + steps.b.output') }),
        quick('d', { value: expr('len(steps.c.output)') }),
      ];
      const text = 'x'.repeat(limits.inlinePayloadBytes);
      const plan = { inputs: { text: null }, steps: [warm, ...steps], output: expr('steps.d.output') };
      expect((await project.client.execute(plan, { inputs: { text } })).output).toBe(4 * text.length);
    }),
  );

  test(
    'an abort stops a call that hangs',
    sharing(async (name) => {
      const run = await start([quick('slow', { name, hold: true }), quick('next', { name: `after ${name}` })]);
      await project.sawCall(name);
      await run.abort();
      const report = await run.result();
      expect([report.status, stepOf(report, 'slow').status]).toEqual(['aborted', 'cancelled']);
      expect(project.callsOf(`after ${name}`)).toEqual([]);
    }),
  );

  test(
    'a pause lets a call finish, and starts no other',
    sharing(async (name) => {
      const run = await start([quick('slow', { name, hold: true }), quick('next', { name: `after ${name}` })]);
      // The worker reads ahead until it has reported.
      await project.sawCall(name);
      if (shared.has(name)) await until(async () => (await historyOf(project, run)).hasLastReported);
      await run.pause();
      project.release(name);
      await completes(run, 'slow');
      expect([(await run.wait()).status, project.callsOf(`after ${name}`)]).toEqual(['paused', []]);
      await run.unpause();
      expect((await run.result()).status).toBe('completed');
    }),
  );

  test(
    'a worker that is told to stop finishes its calls, and the next repeats none',
    sharing(async (name) => {
      const config = { ...project.config, tools: [], temporal: { ...project.config.temporal, taskQueue: name } };
      const client = await PlanClient.connect({ config });
      const steps = [quick('before', { name: `before ${name}` }), quick('slow', { name, hold: true }), quick('after')];
      const submitted = client.execute({ steps: [warm, ...steps] });
      const first = await createWorker({ config, tools });
      const stopped = first.run();
      await project.sawCall(name);
      first.shutdown();
      project.release(name);
      await stopped;
      const second = await createWorker({ config, tools });
      const [report] = await Promise.all([submitted.finally(() => second.shutdown()), second.run()]);
      await client.close();
      expect(steps.map(({ id }) => stepOf(report, id))).toMatchObject(
        Array(3).fill({ status: 'completed', attempts: 1 }),
      );
      expect([project.callsOf(`before ${name}`).length, project.callsOf(name).length]).toEqual([1, 1]);
    }),
  );

  test(
    'each step has its own lines in the log',
    sharing(async (name) => {
      const run = await start([quick('a', { say: 'one' }), quick('b', { name, say: 'two' })]);
      await run.result();
      expect(await collect(run.logs({ step: 'b' }))).toMatchObject([{ step_id: 'b', attempt: 1, text: 'two' }]);
    }),
  );
});

describe('with `share_activities: false`', () => {
  const project = useProject({ config: { temporal: { share_activities: false } } });

  test('each read has an activity of its own', async () => {
    const count = 2 * limits.sharesAfter;
    const steps = [read('each', {}, { for_each: `range(${count})` }), read('a'), read('b')];
    const run = await project.client.start({ steps });
    await run.result();
    const { activities } = await historyOf(project, run);
    expect(activities.map(({ type }) => type).filter((type) => type.startsWith('call'))).toEqual(
      Array(count + 2).fill('callTool'),
    );
  });
});
