// Every operation with every role. A new operation fails here until `cases` says who may perform it.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { buildCatalog } from '../../src/catalog/index.js';
import { roles } from '../../src/operations/actor.js';
import * as authoring from '../../src/operations/authoring.js';
import * as foreseeing from '../../src/operations/foreseeing.js';
import { operations } from '../../src/operations/index.js';
import { perform } from '../../src/operations/operation.js';
import { collect, echo, failing } from '../client/samples.js';
import { useProject } from '../support/project.js';
import { as } from './callers.js';

const project = useProject({
  config: { triggers: { job: { plan: 'p', schedule: { cron: '0 0 29 2 *', overlap: 'allow' } } } },
});
const all = { ...operations, ...authoring, ...foreseeing };
const task = { id: 'chore', steps: [{ id: 'a', task: 'Do it' }] };
let catalog, shared;
beforeAll(async () => {
  catalog = await buildCatalog(project.config, project.tools);
  shared = await settled(task);
});
afterAll(() => catalog.close());

async function settled(plan) {
  const run = await project.client.start(plan);
  await run.wait();
  return run;
}

const everyone = 'viewer approver agent operator';
const like = (fields) => expect.objectContaining(fields);
const having = (fields) => expect.arrayContaining([like(fields)]);
const reads = (gives, input = {}) => ({ may: everyone, input: () => ({ run_id: shared.id, ...input }), gives });
const lists = (gives, input = {}) => ({ may: everyone, input: () => input, gives });
const starts = (gives) => ({ may: 'agent operator', input: () => ({ plan: echo, id: randomUUID() }), gives });
const steers = (may, input = {}) => ({
  may,
  on: task,
  input: (run) => ({ run_id: run.id, ...input }),
  gives: { accepted: true, reason: null },
  recordedIn: 'decisions',
});

const schedules = (gives, input = {}) => ({ may: 'operator', input: () => ({ name: 'job', ...input }), gives });

const cases = {
  status: reads(like({ status: 'awaiting_input' })),
  summary: reads(like({ step_counts: { awaiting_input: 1 } })),
  progress: reads(like({ open_requests: 1 })),
  tree: reads(like({ rows: having({ id: 'a' }) })),
  resumption: reads(like({ refusal: expect.stringContaining('has not ended') })),
  revision: reads(like({ kept: ['a'], under_way: ['a'] }), { plan: task }),
  explain: lists(like({ valid: true }), { plan: echo }),
  field: reads(having({ id: 'a@1' }), { field: 'requests' }),
  steps: reads(like({ total: 1 })),
  request: reads(like({ id: 'a@1' }), { request_id: 'a' }),
  step: reads(like({ kind: 'task' }), { step_id: 'a' }),
  requests: reads(having({ id: 'a@1' })),
  plan: reads(like({ id: 'chore' })),
  events: reads(having({ type: 'run_started' })),
  logs: reads([]),
  list: lists(like({ runs: having({ plan_id: 'chore' }) })),
  inbox: lists(like({ entries: having({ id: 'a@1' }) })),
  locks: lists([]),
  validate: lists({ valid: true, diagnostics: [] }, { plan: echo }),
  dryRun: { may: 'operator', input: () => ({ plan: echo }), gives: like({ stopped: null }) },
  tools: lists(having({ name: 't.read' })),
  names: lists({ models: [], plans: [] }),
  plans: lists([]),
  storedPlan: lists(null, { name: 'none' }),
  start: starts(like({ attached: false })),
  execute: starts(like({ status: 'completed' })),
  resume: { ...steers('agent operator'), on: failing, gives: like({ warnings: [] }), recordedIn: 'revisions' },
  decide: steers('approver agent operator', { decision: { step_id: 'a', decision: 'complete', output: 1 } }),
  decideAll: {
    ...steers('approver operator', { pattern: '*', decision: 'approve' }),
    on: { steps: [{ id: 'a', wait: '1ms', approval: true }] },
    gives: like({ answered: ['a@1'] }),
  },
  send: { ...steers('approver operator', { event: 'go' }), gives: like({ accepted: true, kept: true }) },
  revise: steers('agent operator', { plan: { steps: [{ id: 'b', task: 'Do this instead' }] } }),
  abort: steers('agent operator'),
  pause: steers('operator'),
  unpause: steers('operator'),
  delete: {
    may: 'operator',
    on: echo,
    input: (run) => ({ run_id: run.id }),
    gives: like({ runs: [expect.any(String)] }),
  },
  triggers: lists(having({ name: 'job', kind: 'schedule' })),
  triggerTimes: lists(['2032-02-29T00:00:00Z'], { name: 'job', count: 1, from: '2030-01-01' }),
  fireTrigger: schedules(like({ outcome: 'started' })),
  pauseTrigger: schedules(like({ state: 'paused' })),
  unpauseTrigger: schedules(like({ state: 'active' })),
  backfillTrigger: schedules(like({ runs: having({ time: '2024-02-29T00:00:00Z' }) }), {
    from: '2024-01-01',
    to: '2024-12-31',
  }),
  prune: { may: 'operator', input: () => ({ older_than: '30d' }), gives: like({ runs: [] }) },
};

test('every operation has a case', () => {
  expect(Object.keys(cases).sort()).toEqual(Object.keys(all).sort());
});

describe.each(Object.entries(cases))('%s', (name, { may, on, input, gives, recordedIn }) => {
  test.each(roles)('by the role %s', async (role) => {
    const run = on && (await settled(on));
    const given = all[name].input.parse(input(run));
    const attempt = async () => {
      const output = await perform(all[name], given, as(project, role, { catalog }));
      return output?.[Symbol.asyncIterator] ? collect(output) : output;
    };
    const records = async () => (await run.status())[recordedIn].filter(({ by }) => by === role);

    if (!may.split(' ').includes(role)) {
      await expect(attempt()).rejects.toMatchObject({ code: 'forbidden', message: expect.stringContaining(role) });
      if (recordedIn) expect(await records()).toEqual([]);
      if (given.id) await expect(project.client.get(given.id).status()).rejects.toMatchObject({ code: 'unknown_run' });
    } else if (name === 'list' || name === 'inbox') {
      // Temporal's index can be a moment behind.
      await expect.poll(attempt).toEqual(gives);
    } else {
      expect(await attempt()).toEqual(gives);
      if (recordedIn) expect(await records()).toHaveLength(1);
    }
  });
});
