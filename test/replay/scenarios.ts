// The runs that `scripts/record-histories.mjs` records. Each starts one run under `id`, and gives its last report.
import fs from 'node:fs';
import { Runs } from '../../src/client/runs.js';
import { resolveConfig } from '../../src/config/index.js';
import { PlanError } from '../../src/index.js';
import { triggerPerson } from '../../src/protocol.js';
import { ensureKey } from '../../src/signing/key.js';
import { until } from '../crashes/deployment.js';
import { modelServer } from '../support/model-server.js';
import { expr, read, write } from '../support/steps.js';

const by = 'ops';
const hold = true;
const broken = true;
const undo = { tool: 't.write', args: { name: 'undo' } };

export const config = {
  planner: { tool: 't.planner' },
  policy: { throttle: [{ tool: 't.write', rate: '1/h', when: "args.name == 'throttled'" }] },
  notify: [{ on: 'failed', tool: 't.read' }],
};

export const scenarios = {
  calls: {
    ends: 'completed',
    play: ({ client }, id) =>
      client.execute(
        {
          steps: [
            read('one', { value: [1, 2, 3, 4] }),
            read('batch', { value: expr('item') }, { for_each: 'steps.one.output', batch: 2 }),
            { id: 'nap', wait: '50ms' },
            { id: 'inner', plan: { steps: [write('two')] } },
          ],
        },
        { id },
      ),
  },
  sharing: {
    ends: 'completed',
    async play({ client, site }, id) {
      const steps = [
        read('quick', { value: expr('item') }, { for_each: 'range(16)', concurrency: 1 }),
        read('first', { value: 1 }),
        read('ahead', { value: expr('steps.first.output + 1') }, { when: 'steps.first.output == 1' }),
        read('slow', { hold }),
        read('last', { value: expr('steps.ahead.output') }),
      ];
      const run = await client.start({ steps }, { id });
      await site.sawCalls('slow');
      await until(async () => (await run.step('ahead')).status === 'completed');
      site.release('slow');
      return run.result();
    },
  },
  'large-value': {
    ends: 'completed',
    play: ({ client }, id) =>
      client.execute(
        { steps: [read('large', { size: 300_000 }), write('use', { value: expr('steps.large.output') })] },
        { id },
      ),
  },
  decisions: {
    ends: 'rejected',
    async play({ client }, id) {
      const steps = [
        write('edited', {}, { approval: true }),
        { id: 'task', task: 'Count', expect: ['count'] },
        write('no', {}, { approval: true }),
      ];
      const run = await client.start({ steps }, { id });
      await run.pause({ by });
      await run.modify('edited', { args: { value: 1 }, by });
      await run.unpause({ by });
      await run.wait();
      await run.resolve('task', { output: {}, by });
      await run.resolve('task', { output: { count: 1 }, by });
      await run.wait();
      await run.reject('no', { by });
      return run.result();
    },
  },
  judge: {
    ends: 'completed',
    async play({ client }, id) {
      const run = await client.start({ steps: [read('judged', {}, { judge: { criteria: 'It is right' } })] }, { id });
      await run.wait();
      await run.resolve('judged', { accept: true, by });
      return run.result();
    },
  },
  replan: {
    ends: 'completed',
    play: ({ client }, id) => client.execute({ on_failure: 'replan', steps: [read('wrong', { broken })] }, { id }),
  },
  'planner-gives-up': {
    ends: 'completed',
    async play({ client }, id) {
      const run = await client.start(
        { goal: 'Give up', on_failure: 'replan', steps: [read('wrong', { broken })] },
        { id },
      );
      await run.wait();
      await run.revise({ steps: [read('instead')] }, { by });
      return run.result();
    },
  },
  revise: {
    ends: 'completed',
    async play({ client }, id) {
      const run = await client.start({ steps: [write('gated', {}, { approval: true })] }, { id });
      await run.revise({ steps: [read('instead')] }, { by });
      return run.result();
    },
  },
  rollback: {
    ends: 'failed',
    play: ({ client }, id) =>
      client.execute(
        {
          rollback: true,
          steps: [
            write('made', {}, { undo }),
            write('fails', { broken }, { retry: { attempts: 2, delay: '20ms', on: 'tool_error' } }),
          ],
        },
        { id },
      ),
  },
  cancel: {
    ends: 'aborted',
    async play({ client, site, temporal }, id) {
      const steps = [read('reading', { hold }), write('writing', { hold }), { id: 'nap', wait: '1h' }];
      const run = await client.start({ order: 'graph', steps }, { id });
      await site.sawCalls('reading', 'writing');
      await temporal.workflow.getHandle(id).cancel();
      return run.result();
    },
  },
  abort: {
    ends: 'aborted',
    async play({ client }, id) {
      const gated = write('gated', {}, { approval: { timeout: '1h' } });
      const run = await client.start(
        { steps: [gated, read('first'), { id: 'nap', wait: '50ms', needs: 'first' }] },
        { id },
      );
      await run.wait();
      await run.abort({ by });
      return run.result();
    },
  },
  'continue-as-new': {
    ends: 'completed',
    async play({ client }, id) {
      const steps = [
        write('gate', {}, { approval: true }),
        write('each', {}, { for_each: 'range(40)', concurrency: 1 }),
      ];
      const run = await client.start({ order: 'graph', steps }, { id });
      await run.wait();
      await run.approve('gate', { by });
      return run.result();
    },
  },
  resume: {
    ends: 'completed',
    async play({ client, site }, id) {
      await client.execute({ steps: [write('kept'), read('mendable', { broken })] }, { id });
      site.release('mendable');
      return (await client.get(id).resume({ by })).result();
    },
  },
  inputs: {
    ends: 'completed',
    async play({ client }, id) {
      const inputs = [{ name: 'count', type: 'integer' }];
      const sub = { inputs: [{ name: 'count', type: 'integer', minimum: 1 }], steps: [write('inner')] };
      const steps = [{ id: 'sub', plan: sub, args: { count: '${{ inputs.count }}' } }];
      const typed = (count) => ({ inputs: { count }, spelling: { texts: ['count'] } });
      await client.execute({ inputs, steps }, { id, ...typed('0') });
      return (await client.get(id).resume({ by, ...typed('1') })).result();
    },
  },
  events: {
    ends: 'completed',
    async play({ client }, id) {
      const steps = [{ id: 'ticks', receive: 'tick', repeat: { until: 'index == 1', every: '50ms' }, expect: ['n'] }];
      const run = await client.start({ labels: { kind: 'clock' }, steps }, { id });
      for (const data of [{}, { n: 1 }, { n: 2 }]) await run.send('tick', data, { by });
      return run.result();
    },
  },
  locks: {
    ends: 'completed',
    async play({ client, site }, id) {
      const steps = [write('locked', { hold }, { lock: ['b', 'a'], for_each: [1, 2] })];
      const run = await client.start({ steps }, { id });
      await until(async () => (await run.status()).steps.some((step) => step.waiting_for?.holder));
      site.release('locked');
      return run.result();
    },
  },
  turns: {
    ends: 'aborted',
    async play({ client, site }, id) {
      const run = await client.start({ steps: [write('throttled', {}, { for_each: [1, 2] })] }, { id });
      await site.sawCalls('throttled');
      await run.pause({ by });
      await run.wait();
      await run.abort({ by });
      return run.result();
    },
  },
  signed: {
    ends: 'completed',
    async play({ client, site }, id) {
      const config = resolveConfig(site.config, site.dir);
      const [runs, key] = [await Runs.connect(config, {}), await ensureKey(config)];
      const as = (name) => runs.signedBy({ key, person: { name, groups: [] } });
      const plan = { steps: [write('pay', {}, { approval: { count: 2, not_starter: true } })] };
      await as('starter').start(plan, { id, startedBy: { name: 'starter', verified: true } });
      await client.get(id).wait();
      for (const name of ['starter', 'first', 'second'])
        await as(name).send(id, 'decide', { request_id: 'pay@1', decision: 'approve' });
      await runs.temporal.close();
      return client.get(id).result();
    },
  },
  firing: {
    ends: 'failed',
    async play({ client, site }, id) {
      const config = resolveConfig(site.config, site.dir);
      const [runs, key] = [await Runs.connect(config, {}), await ensureKey(config)];
      const input = { plan: 'absent', trigger: { name: 'hook', kind: 'webhook' } };
      await runs.fire(id, input, { key, person: triggerPerson('hook') });
      await runs.temporal.close();
      return client.get(id).result();
    },
  },
  refusal: {
    ends: 'refused',
    play: ({ client }, id) =>
      client.execute({ steps: [{ id: 'odd', tool: 't.unknown' }] }, { id }).catch((error) => {
        if (error instanceof PlanError) return { status: 'refused' };
        throw error;
      }),
  },
  'store-down': {
    ends: 'completed',
    async play({ client, site, temporal }, id) {
      const aside = `${site.store}.aside`;
      fs.mkdirSync(site.store, { recursive: true });
      fs.renameSync(site.store, aside);
      fs.writeFileSync(site.store, '');
      const { taskQueue } = site;
      const handle = await temporal.workflow.start('runPlan', {
        workflowId: id,
        taskQueue,
        args: [{ plan: { steps: [read('late')] } }],
      });
      await until(async () => (await handle.describe()).raw.pendingActivities.length > 0);
      fs.rmSync(site.store);
      fs.renameSync(aside, site.store);
      return client.get(id).result();
    },
  },
  agent: {
    ends: 'completed',
    async play({ client, killAndRestart }, id) {
      const models = modelServer();
      await models.start();
      await killAndRestart({ models: { default: models.entry('openai-compatible', { api_key_env: undefined }) } });
      const calls = [
        ['t__write', { name: 'steered' }],
        ['absent', {}],
      ];
      models.script({ calls: [['t__read', { name: 'ticket', value: 'Write!' }]] }, { calls }, 'Done');
      const agent = { prompt: 'Help', tools: ['t.read', 't.write'] };
      const run = await client.start({ steps: [{ id: 'support', agent }] }, { id });
      await run.wait();
      await run.approve('support/call[1]', { by });
      const report = await run.result();
      await killAndRestart();
      models.stop();
      return report;
    },
  },
  crash: {
    ends: 'completed',
    async play({ client, site, killAndRestart }, id) {
      const found = { done: true, output: 1 };
      const steps = [write('doubted', { hold }), write('reconciled', { hold, found }, { tool: 't.reconciling' })];
      const run = await client.start({ order: 'graph', steps }, { id });
      await site.sawCalls('doubted', 'reconciled');
      await killAndRestart();
      await run.wait();
      await run.resolve('doubted', { output: 2, by });
      return run.result();
    },
  },
};
