/** The tools that start, read and steer runs. */
import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Run } from '../client.js';
import { inputs, labels, reason } from '../operations/fields.js';
import { operations } from '../operations/index.js';
import { type Fields, fitted, listed } from './abridge.js';
import { json, offset, plan, runId, waiting } from './arguments.js';
import type { Follower } from './follower.js';
import type { WithClient } from './person.js';
import { RefusedError, reply, replying } from './reply.js';
import { runFieldView, stepView } from './report-view.js';
import { completeTask, resumeRun, revisePlan, startPlan } from './run-actions.js';

const readOnly = { readOnlyHint: true };

export function addRunTools(server: McpServer, follower: Follower, withClient: WithClient): void {
  addStartingTools(server, follower);
  addReadingTools(server, follower, withClient);
  addSteeringTools(server, follower);
}

function addStartingTools(server: McpServer, follower: Follower): void {
  server.registerTool(
    'start_plan',
    {
      description:
        'Checks a plan and starts it as a durable run, with you as its planner. A bad plan is refused with ' +
        'diagnostics, and nothing runs. Gives the report: pass wait: true, then do what `next` says.',
      inputSchema: z.strictObject({
        plan,
        inputs,
        labels,
        run_id: z.string().optional().describe('An id of your choice. The same call again then starts no second run.'),
        ...waiting,
      }),
    },
    (args, context) => follower.call(args, context, { act: (client) => startPlan(client, args), refresh: true }),
  );

  server.registerTool(
    'resume_run',
    {
      description:
        'Goes on with a run that has ended, under the same id. Completed steps are kept and rejected ones stay ' +
        'rejected. Give `plan` to correct the steps, by the rules of revise_plan.',
      inputSchema: z.strictObject({ run_id: runId, plan: plan.optional(), reason, ...waiting }),
    },
    (args, context) =>
      follower.call(args, context, { act: (client) => resumeRun(client.get(args.run_id), args), refresh: true }),
  );
}

function fieldOf(owner: object, field: string): unknown {
  const fields = new Map<string, unknown>(Object.entries(owner));
  if (fields.has(field)) return fields.get(field);
  throw new RefusedError('usage', `There is no such field. Choose from: ${[...fields.keys()].join(', ')}.`);
}

async function partOf(run: Run, args: { step_id?: string; field?: string; offset: number }): Promise<Fields> {
  const { step_id, field = 'output' } = args;
  if (step_id === undefined) {
    return runFieldView(run, field, args.offset);
  }
  const step = await run.step(step_id);
  return { run_id: run.id, ...stepView(step, field, fieldOf(step, field), args.offset) };
}

function addReadingTools(server: McpServer, follower: Follower, withClient: WithClient): void {
  server.registerTool(
    'get_run',
    {
      description:
        "Gives a run's report: `status`, open `requests`, `steps`, `output`, and in `next` what to do. With " +
        'wait: true it first waits, for under a minute, and asks the person about approvals if this client can. ' +
        'With `step_id` it gives that step and its whole output. A long value comes as `page`: ' +
        'call again with `offset` set to `page.next_offset` until that is null.',
      inputSchema: z.strictObject({
        run_id: runId,
        step_id: z.string().optional().describe('Give only this step.'),
        field: z.string().optional().describe('Give this field whole: of the step, or without `step_id` of the run.'),
        offset,
        ...waiting,
      }),
      annotations: readOnly,
    },
    (args, context) => {
      const wantsPart = args.step_id !== undefined || args.field !== undefined || args.offset > 0;
      const view = wantsPart ? (run: Run): Promise<Fields> => partOf(run, args) : undefined;
      return follower.call(args, context, { act: (client) => client.get(args.run_id), view });
    },
  );

  server.registerTool(
    'list_runs',
    {
      description: "Lists this project's runs, newest first. Use it to pick up work from an earlier conversation.",
      inputSchema: z.strictObject({
        status: operations.list.input.shape.status,
        plan: operations.list.input.shape.plan,
        labels,
        since: operations.list.input.shape.since,
        offset,
      }),
      annotations: readOnly,
    },
    ({ offset, ...filter }) =>
      replying(async () => {
        const runs = await withClient((client) => client.list(filter));
        return reply(fitted((cutter) => listed('runs', runs, offset, cutter, 'Call get_run with `field`.')));
      }),
  );
}

function addSteeringTools(server: McpServer, follower: Follower): void {
  server.registerTool(
    'revise_plan',
    {
      description:
        'Replaces the remaining steps of an open run, as when it is needs_replan. Send {"steps": [...]} with all ' +
        'that should run from here on, and `output` if it changes; other fields are ignored. Completed steps stay ' +
        'and can be read whether you list them or not, but cannot change. A failed step that you list starts ' +
        'afresh. A tool that had a gate keeps it. End a rolling plan with {"done": true, "output": ...}.',
      inputSchema: z.strictObject({
        run_id: runId,
        plan,
        base_revision: operations.revise.input.shape.base_revision,
        reason,
        ...waiting,
      }),
    },
    (args, context) => follower.call(args, context, { act: (client) => revisePlan(client.get(args.run_id), args) }),
  );

  server.registerTool(
    'complete_task',
    {
      description:
        'Hands in the result of an open request of kind `task`, or gives the task up with `fail`. ' +
        'It cannot answer an approval or an escalation: a person decides those.',
      inputSchema: z.strictObject({
        run_id: runId,
        step_id: z.string().describe("The request's `id` or its `step_id`."),
        output: json.optional().describe("The result, as any JSON value. It must meet the step's `expect`."),
        fail: z.string().min(1).optional().describe('In place of `output`: why the task cannot be done.'),
        ...waiting,
      }),
    },
    (args, context) => follower.call(args, context, { act: (client) => completeTask(client.get(args.run_id), args) }),
  );
}
