/** The API's table. The server, the OpenAPI document and commands with `DPLAN_TOKEN` all read it. */
import { z } from 'zod';
import { limits } from '../../limits.js';
import { roles } from '../../operations/actor.js';
import { plans, storedPlan, tools, validate } from '../../operations/authoring.js';
import { dryRun, explain } from '../../operations/foreseeing.js';
import { operations } from '../../operations/index.js';
import { perform } from '../../operations/operation.js';
import { treeDetails, trialDetails } from './replies.js';
import { onCatalog, type Route, route } from './route.js';
import { visit } from './visit.js';

const run = '/api/runs/:run_id';
const trigger = '/api/triggers/:name';
const receipt = { method: 'POST', gives: 'The receipt, `{accepted, reason}`.', mayRefuse: true } as const;
const trial = {
  method: 'POST',
  gives: '`{kept, rerun, added, dropped}` and more, or a `refusal` with its `diagnostics`.',
} as const;
const deleted = '`{runs, bytes, kept}`: the ids of the runs, the space freed in the store, and why anything stayed.';
const opened = { attached: z.boolean(), warnings: z.array(z.string()) };

const label = z
  .string()
  .regex(/^[^=]+=/, 'Write a label as KEY=VALUE.')
  .transform((pair): [string, string] => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]);

const runFilter = operations.list.input
  .omit({ labels: true })
  .extend({
    label: z.array(label).optional().describe('KEY=VALUE. A run must have each that is given.'),
    limit: z.int().min(1).max(limits.api.mostRuns).default(limits.shownRuns).describe('The most runs in a page.'),
  })
  .transform(({ label, ...filter }) => ({ ...filter, labels: label }));

const newRun = operations.start.input.refine(({ id }) => id !== '.' && id !== '..', {
  path: ['id'],
  message: 'A URL cannot hold this id. Choose another.',
});

export const routes: Route[] = [
  route({
    method: 'GET',
    path: '/api/me',
    operation: {
      does: 'see who is signed in',
      roles,
      input: z.strictObject({}),
      body: (_, { visitor: { name, role, groups } }) => ({ name, role, groups }),
    },
    gives: '`{name, role, groups}`.',
  }),
  route({
    method: 'GET',
    path: '/api/site',
    operation: visit,
    gives: '`{me, may, project, version, temporal_ui}`.',
    details:
      "`may` names the operations that the role allows. `temporal_ui` and an encoded id lead to a run in Temporal's Web UI.",
  }),
  route({
    method: 'GET',
    path: '/api/runs',
    operation: operations.list,
    takes: runFilter,
    gives: '`{runs, next_cursor}`, newest first.',
  }),
  route({
    method: 'POST',
    path: '/api/runs',
    operation: operations.start,
    takes: newRun,
    status: 201,
    gives: 'The report so far, with `attached` (the run was there already) and `warnings`.',
    details:
      "Give an `id`, and a retry starts nothing twice. The id is its sender's own: another person's start with it gets 409, as does an id that another task queue has taken. An agent sends a plan itself, and not a name.",
    reply: async ({ id, ...rest }, caller) => ({
      ...(await perform(operations.status, { run_id: id }, caller)),
      ...rest,
    }),
    outputIn(reply) {
      const { run_id, ...rest } = z.object({ run_id: z.string(), ...opened }).parse(reply);
      return { id: run_id, ...rest };
    },
  }),
  route({ method: 'GET', path: run, operation: operations.status, gives: 'The report, with every value whole.' }),
  route({
    method: 'GET',
    path: `${run}/summary`,
    operation: operations.summary,
    gives: 'The report without its steps, and with long values cut. `cut` names those.',
  }),
  route({
    method: 'GET',
    path: `${run}/progress`,
    operation: operations.progress,
    gives: '`{status, progress, open_requests, last_seq}`.',
  }),
  route({
    method: 'GET',
    path: `${run}/tree`,
    operation: operations.tree,
    gives: '`{rows, offset, total, next_offset, cause}`. The rows hold no arguments or outputs.',
    details: treeDetails,
  }),
  route({ ...trial, path: `${run}/resumption`, operation: operations.resumption, details: trialDetails }),
  route({
    ...trial,
    path: `${run}/revision`,
    operation: operations.revision,
    details: 'The reply has the fields of a resumption.',
  }),
  route({
    method: 'GET',
    path: `${run}/steps`,
    operation: operations.steps,
    gives: '`{steps, total, next_offset}`, with long values cut.',
    details: 'With `within` the reply also has the `usage` of those steps in all, and with `around` its `offset`.',
  }),
  route({ method: 'GET', path: `${run}/steps/:step_id`, operation: operations.step, gives: 'One step, whole.' }),
  route({
    method: 'GET',
    path: `${run}/fields/:field`,
    operation: operations.field,
    gives: 'One field of the report, whole.',
  }),
  route({ method: 'GET', path: `${run}/plan`, operation: operations.plan, gives: 'The plan as last revised.' }),
  route({
    method: 'GET',
    path: `${run}/requests`,
    operation: operations.requests,
    gives: 'The open requests.',
    details:
      "An approval's `gates` have each gate's `reason`, and for a quorum its `approvers`, `count`, `not_starter`, `approved_by` and the names that are `excluded`. With a quorum, the request itself has all `approvers`, the largest `count`, and all who have approved in `approved_by`.",
  }),
  route({
    method: 'GET',
    path: `${run}/requests/:request_id`,
    operation: operations.request,
    gives: 'The request, while it is open.',
    missing: { code: 'unknown_request', message: 'The run has no such open request. It may have been answered.' },
  }),
  route({
    ...receipt,
    path: `${run}/decisions`,
    operation: operations.decide,
    body: 'decision',
    details:
      'Name the `request_id`, so that the decision cannot answer a later request of the same step. Any other field makes it malformed. An agent only completes or fails the tasks of its own runs, and gets `no_task` if it repeats an answer.',
  }),
  route({
    ...receipt,
    path: `${run}/approvals`,
    operation: operations.decideAll,
    gives: 'The receipt, with the requests that were `answered` and `refused`.',
  }),
  route({ ...receipt, path: `${run}/abort`, operation: operations.abort }),
  route({ ...receipt, path: `${run}/pause`, operation: operations.pause }),
  route({ ...receipt, path: `${run}/unpause`, operation: operations.unpause }),
  route({ ...receipt, path: `${run}/revise`, operation: operations.revise }),
  route({
    ...receipt,
    path: `${run}/send`,
    operation: operations.send,
    details: 'If no step waits for the event yet, the run keeps it, and the receipt has `kept: true`.',
  }),
  route({
    ...receipt,
    path: `${run}/resume`,
    operation: operations.resume,
    gives: 'The receipt, with `attached`, `warnings` and `after`, the `seq` of the last event before the resume.',
    reply: (resumed) => ({ accepted: true, reason: null, ...resumed }),
    outputIn: (reply) => z.object({ after: z.int(), ...opened }).parse(reply),
  }),
  route({ method: 'DELETE', path: run, operation: operations.delete, gives: deleted }),
  route({ method: 'POST', path: '/api/prune', operation: operations.prune, gives: deleted }),
  route({
    method: 'GET',
    path: '/api/inbox',
    operation: operations.inbox,
    gives: 'The open requests, oldest first, each with its `run_id`, `plan_id`, `goal` and `started_by`.',
    details:
      'The reply has an `ETag`. The header `Dplan-Total` counts the requests before `limit`, `Dplan-Others` those that `mine` left out, and `Dplan-Unread-Runs` the runs that could not be asked.',
    reply: ({ entries }) => entries,
    headers: ({ unread, total, others }) => ({
      'dplan-unread-runs': String(unread.size),
      'dplan-total': String(total),
      'dplan-others': String(others),
    }),
    polled: { headers: ['dplan-unread-runs', 'dplan-total', 'dplan-others'] },
  }),
  route({ method: 'GET', path: '/api/locks', operation: operations.locks, gives: 'The locks that are held.' }),
  route({
    method: 'GET',
    path: '/api/triggers',
    operation: operations.triggers,
    gives: 'The triggers, each with its `state`, `next_times` and `last_run`.',
    details:
      "Each also has its `name`, `kind`, `plan`, and `schedule` or `webhook`. A schedule's `state` is `active`, `paused`, or `missing` until a worker has made it. It is `outdated` while it differs from this config, and `queued` while firings wait for their turn. `skipped` and `missed` count the firings that `overlap` and `catch_up` have dropped.",
  }),
  route({ method: 'GET', path: `${trigger}/times`, operation: operations.triggerTimes, gives: 'Times, in UTC.' }),
  route({
    ...receipt,
    path: `${trigger}/fire`,
    operation: operations.fireTrigger,
    gives: 'The receipt, with `outcome` (`started`, `queued` or `skipped`), `run_id` and `open_runs`.',
    details: 'A paused schedule fires too. A firing that `overlap` skips is a 409.',
  }),
  route({ method: 'POST', path: `${trigger}/pause`, operation: operations.pauseTrigger, gives: 'The trigger.' }),
  route({ method: 'POST', path: `${trigger}/unpause`, operation: operations.unpauseTrigger, gives: 'The trigger.' }),
  route({
    method: 'POST',
    path: `${trigger}/backfill`,
    operation: operations.backfillTrigger,
    gives: '`{runs, left_alone}`, each a list of `{time, run_id}`.',
  }),
  route({
    method: 'GET',
    path: '/api/tools',
    operation: onCatalog(tools),
    gives: 'The tools, with their schemas.',
    details: 'An edit of a tool module shows within 30 s.',
  }),
  route({
    method: 'GET',
    path: '/api/plans',
    operation: onCatalog(plans),
    gives: 'The stored plans, each as `{name, id, goal, inputs}`.',
  }),
  route({
    method: 'GET',
    path: '/api/plans/:name',
    operation: onCatalog(storedPlan),
    gives: '`{name, plan, text, valid, diagnostics}`.',
    missing: { code: 'unknown_plan', message: 'No stored plan has this name. /api/plans lists them.' },
  }),
  route({ method: 'POST', path: '/api/validate', operation: onCatalog(validate), gives: '`{valid, diagnostics}`.' }),
  route({
    method: 'POST',
    path: '/api/dry-runs',
    operation: onCatalog(dryRun),
    gives: '`{calls, gates, unknown, failed_reads, reads, usage, stopped}`.',
    details: 'The server makes the reads, with its own workspace and secrets.',
  }),
  route({
    method: 'POST',
    path: '/api/explain',
    operation: onCatalog(explain),
    gives: '`{valid, diagnostics, plan, spelling, inputs, explanation}`.',
    details:
      "The diagnostics of a `text` have a line and a column. To start what was read, send the reply's `plan` and `spelling`.",
  }),
];
