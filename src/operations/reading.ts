/** The operations that read runs. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { type Report, runStatuses, stepStatuses } from '../protocol.js';
import { roles } from './actor.js';
import { runId } from './fields.js';
import { runOperation } from './operation.js';

export const status = runOperation({
  does: "read a run's report",
  roles,
  input: z.strictObject({ run_id: runId }),
  body: ({ run_id }, { runs }) => runs.reader(run_id).status(),
});

export const summary = runOperation({
  does: "read a run's summary",
  roles,
  input: z.strictObject({ run_id: runId }),
  body: ({ run_id }, { runs }) => runs.shared(['summary', run_id], () => runs.reader(run_id).summary()),
});

export const progress = runOperation({
  does: "read a run's progress",
  roles,
  input: z.strictObject({ run_id: runId }),
  body: ({ run_id }, { runs }) => runs.shared(['progress', run_id], () => runs.reader(run_id).progress()),
});

export const tree = runOperation({
  does: "read a run's steps as a tree",
  roles,
  input: z.strictObject({
    run_id: runId,
    open: z.array(z.string()).max(limits.tree.openSteps).optional().describe('The loops and sub-plans to unfold.'),
    offset: z.int().min(0).optional().describe('The `next_offset` of the page before.'),
    limit: z.int().min(1).max(limits.tree.mostRows).optional().describe('The most rows in a page.'),
    at: z.string().optional().describe('In place of `offset`: the page that holds this step, unfolded down to it.'),
    inside: z.int().min(0).optional().describe('The most steps inside a loop or an agent.'),
    status: z.enum(stepStatuses).optional().describe('Only steps with this status, as a flat list.'),
    search: z.string().optional().describe('Only steps with this text in their id, tool or description, likewise.'),
  }),
  body: ({ run_id, ...page }, { runs }) => runs.shared(['tree', run_id, page], () => runs.reader(run_id).tree(page)),
});

const wholeFields = [
  'inputs',
  'output',
  'requests',
  'decisions',
  'revisions',
] as const satisfies readonly (keyof Report)[];

export const field = runOperation({
  does: 'read a field of a report',
  roles,
  input: z.strictObject({ run_id: runId, field: z.enum(wholeFields).describe('One that a summary may cut.') }),
  body: async ({ run_id, field }, { runs }) => (await runs.reader(run_id).field(field)) ?? null,
});

export const steps = runOperation({
  does: "read a page of a run's steps",
  roles,
  input: z.strictObject({
    run_id: runId,
    offset: z.int().min(0).optional().describe('The `next_offset` of the page before.'),
    limit: z.int().min(1).max(limits.reading.mostStepsInPage).optional().describe('The most steps in a page.'),
    pick: z
      .enum(['listed', 'varied', 'urgent'])
      .optional()
      .describe('Which come first: as listed, some of each status, or failures and then requests.'),
    values: z.boolean().optional().describe('If false, steps come without arguments and outputs.'),
    within: z
      .string()
      .optional()
      .describe("Only the steps directly inside this one, such as an agent's turns and calls."),
    around: z
      .string()
      .optional()
      .describe('In place of `offset`: the page around this step. For any other id, the last steps.'),
  }),
  body: ({ run_id, ...page }, { runs }) => runs.reader(run_id).steps(page),
});

export const step = runOperation({
  does: 'read a step',
  roles,
  input: z.strictObject({ run_id: runId, step_id: z.string().describe("The step's id.") }),
  body: ({ run_id, step_id }, { runs }) =>
    runs.shared(['step', run_id, step_id], () => runs.reader(run_id).step(step_id)),
});

export const requests = runOperation({
  does: "read a run's requests",
  roles,
  input: z.strictObject({ run_id: runId }),
  body: ({ run_id }, { runs }) => runs.reader(run_id).requests(),
});

export const request = runOperation({
  does: 'read a request',
  roles,
  input: z.strictObject({ run_id: runId, request_id: z.string().describe("The request's id, or its step's.") }),
  body: ({ run_id, request_id }, { runs }) => runs.reader(run_id).request(request_id),
});

export const plan = runOperation({
  does: "read a run's plan",
  roles,
  input: z.strictObject({ run_id: runId }),
  body: ({ run_id }, { runs }) => runs.reader(run_id).plan(),
  tool: {
    name: 'get_plan',
    description: "Gives a run's current plan in native form, to base a revision on. A long one comes as `page`.",
    reply: 'value',
  },
});

export const events = runOperation({
  does: "read a run's audit log",
  roles,
  input: z.strictObject({
    run_id: runId,
    follow: z.boolean().default(false).describe('Go on until the run ends.'),
    after: z.int().min(0).optional().describe('Only events whose `seq` is above this.'),
    step_id: z.string().optional().describe('Only the events of exactly this step.'),
  }),
  body({ run_id, follow, after, step_id }, { runs, signal }) {
    const [reader, options] = [runs.reader(run_id), { follow, after, signal }];
    return step_id === undefined ? reader.events(options) : reader.eventsOf(step_id, options);
  },
});

export const logs = runOperation({
  does: "read a run's logs",
  roles,
  input: z.strictObject({
    run_id: runId,
    step_id: z.string().optional().describe('Only this step, with its instances and sub-steps.'),
    follow: z.boolean().default(false).describe('Go on until the run ends.'),
    after: z.string().optional().describe('Go on from this `cursor`.'),
  }),
  body: ({ run_id, step_id, follow, after }, { runs, signal }) =>
    runs.reader(run_id).logs({ step: step_id, follow, after, signal }),
});

export const list = runOperation({
  does: 'list runs',
  roles,
  input: z.strictObject({
    status: z.enum(runStatuses).optional().describe('Only runs with this status.'),
    plan: z.string().optional().describe('Only runs of the plan with this id.'),
    labels: z
      .array(z.tuple([z.string(), z.string()]))
      .optional()
      .describe('Only runs with each of these keys and values.'),
    since: z
      .string()
      .optional()
      .describe('Only runs that started since then: an age like 7d, or a date like 2030-01-31.'),
    limit: z.int().min(1).optional().describe('The most runs in a page. Without it, one page has all.'),
    cursor: z.string().optional().describe('The `next_cursor` of the page before, which had the same filters.'),
  }),
  body: (filter, { runs }) => runs.list(filter),
});

export const locks = runOperation({
  does: 'list locks',
  roles,
  input: z.strictObject({}),
  body: (_, { runs }) => runs.locks(),
});
