import { z } from 'zod';
import { parseDuration } from '../expression/index.js';
import { limits } from '../limits.js';
import { durationSchema } from '../plan/index.js';
import { aboutSecrets, githubSchema, httpSchema, secretsSchema } from './access.js';
import { baseUrl, markdown, oneOrMore, text } from './fields.js';
import { aboutMcp, mcpSchema } from './mcp.js';
import { aboutModels, modelsSchema } from './models.js';
import { aboutLog, aboutMetrics, aboutTelemetry, logSchema, metricsSchema, telemetrySchema } from './monitoring.js';
import { aboutNotify, notifySchema } from './notify.js';
import { aboutPlanner, judgeSchema, plannerSchema } from './planning.js';
import { aboutPolicy, policySchema } from './policy.js';
import { aboutGroups, aboutUsers, groupsSchema, serverSchema, usersSchema } from './server.js';
import { storageSchema } from './storage.js';
import { aboutTriggers, triggersSchema } from './triggers.js';

export const addressSchema = z
  .string()
  .regex(/^(\[[\d:.a-f]+\]|[^\s/:@]+)(:\d{1,5})?$/i, 'must be host:port, such as localhost:7233');

const heartbeatTimeout = durationSchema
  .prefault('10s')
  .transform((duration) => parseDuration(duration) ?? 0)
  .refine((ms) => ms >= limits.shortestHeartbeatTimeoutMs, {
    error: `must be at least ${limits.shortestHeartbeatTimeoutMs}ms, or a live worker would look dead`,
  });

const temporal = z.strictObject({
  address: addressSchema
    .nullable()
    .default(null)
    .describe('`host:port` of a cluster. Without it, commands start a local stack.'),
  namespace: text.default('default').describe('The Temporal namespace.'),
  task_queue: text.default('dplan').describe('Shared by the clients and workers of one project.'),
  heartbeat_timeout: heartbeatTimeout.meta({
    title: 'duration',
    description: 'How long a silent worker is taken to be alive. At least `1s`.',
  }),
  share_activities: z
    .boolean()
    .default(true)
    .describe(
      'Whether quick reads may share one activity. A run takes the setting when it starts, is revised or is ' +
        'resumed.',
    ),
  ui_url: baseUrl('https://temporal.example.com')
    .nullable()
    .default(null)
    .describe("Where the cluster's Web UI is, so that the console can link to a run there."),
});

const aboutPlans = {
  description: 'The folder of named plans.',
  details: markdown(
    'With `plans: ./plans`, the file `plans/deploy/web.yaml` (or `.yml`, or `.json`) is the plan `deploy/web`,',
    'which is also its default `id`. A step, an agent, a trigger or `dplan run deploy/web` can run it.',
    '',
    '- The folder is read for each check and each new run, so an edit needs no restart and never changes an open',
    'run.',
    '- A check covers every plan that is reached. A plan may not include itself, and sub-plans nest at most 8 deep,',
    'inline and named together.',
    '- Two files for one name are refused, as is a link that leads out of the folder. Hidden files and',
    '`node_modules` are left out.',
    '- Settings of a run, such as `rollback` or `budget`, count only when the plan runs alone. In a sub-plan,',
    '`dplan validate` warns of each.',
    "- `dplan run NAME` takes a file of that name first, then this folder's plan. On a cluster, any other name goes",
    'to the worker, which reads each `--input` by its declared type.',
  ),
};

/** The config file. Each section has a default, so that `{}` is a whole config. */
export const configSchema = z.strictObject({
  workspace: text
    .default('.')
    .describe('The folder that built-in tools stay inside. Your own tools get it as `ctx.workspace`.'),
  tools: oneOrMore(text).default([]).describe('Paths of the modules that hold [your own tools](../guides/tools.md).'),
  plans: text.nullable().default(null).meta(aboutPlans),
  mcp: mcpSchema.prefault({}).meta(aboutMcp),
  models: modelsSchema.prefault({}).meta(aboutModels),
  policy: policySchema.prefault({}).meta(aboutPolicy),
  planner: plannerSchema.nullable().default(null).meta(aboutPlanner),
  judge: judgeSchema.prefault({}).describe('How steps are [judged](../concepts/recovery.md), in every plan.'),
  secrets: secretsSchema.prefault({}).meta(aboutSecrets),
  http: httpSchema.prefault({}).describe('What the `http.*` tools may reach.'),
  github: githubSchema
    .prefault({})
    .describe("The token and the address for the `github.*` tools. `git.push` uses git's own credentials instead."),
  notify: notifySchema.default([]).meta(aboutNotify),
  server: serverSchema
    .prefault({})
    .describe(
      'The server of `dplan serve`, for the console, the API and webhooks. It reads the config and its ' +
        'variables as it starts.',
    ),
  users: usersSchema.prefault({}).meta(aboutUsers),
  groups: groupsSchema.prefault({}).meta(aboutGroups),
  triggers: triggersSchema.prefault({}).meta(aboutTriggers),
  temporal: temporal
    .prefault({})
    .describe('How to reach Temporal. [Variables](#environment-variables) beat these fields.'),
  storage: storageSchema
    .prefault({})
    .describe(
      'The [store](../concepts/storage.md) for logs, large values and write markers: a folder or a bucket. All ' +
        'workers and clients of a task queue need the same one.',
    ),
  log: logSchema.prefault({}).meta(aboutLog),
  metrics: metricsSchema.nullable().default(null).meta(aboutMetrics),
  telemetry: telemetrySchema.nullable().default(null).meta(aboutTelemetry),
});

export type ConfigInput = z.input<typeof configSchema>;
