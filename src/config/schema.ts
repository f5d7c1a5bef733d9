import { z } from 'zod';
import { parseDuration } from '../expression/index.js';
import { limits } from '../limits.js';
import { durationSchema } from '../plan/index.js';
import { githubSchema, httpSchema, secretsSchema } from './access.js';
import { baseUrl, oneOrMore, text } from './fields.js';
import { mcpSchema } from './mcp.js';
import { modelsSchema } from './models.js';
import { logSchema, metricsSchema, telemetrySchema } from './monitoring.js';
import { notifySchema } from './notify.js';
import { judgeSchema, plannerSchema } from './planning.js';
import { policySchema } from './policy.js';
import { groupsSchema, serverSchema, usersSchema } from './server.js';
import { storageSchema } from './storage.js';
import { triggersSchema } from './triggers.js';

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
  address: addressSchema.nullable().default(null),
  namespace: text.default('default'),
  task_queue: text.default('dplan'),
  heartbeat_timeout: heartbeatTimeout,
  share_activities: z.boolean().default(true),
  ui_url: baseUrl('https://temporal.example.com').nullable().default(null),
});

/** The config file. Each section has a default, so that `{}` is a whole config. */
export const configSchema = z.strictObject({
  workspace: text.default('.'),
  tools: oneOrMore(text).default([]),
  plans: text.nullable().default(null),
  mcp: mcpSchema.prefault({}),
  models: modelsSchema.prefault({}),
  policy: policySchema.prefault({}),
  planner: plannerSchema.nullable().default(null),
  judge: judgeSchema.prefault({}),
  secrets: secretsSchema.prefault({}),
  http: httpSchema.prefault({}),
  github: githubSchema.prefault({}),
  notify: notifySchema.default([]),
  server: serverSchema.prefault({}),
  users: usersSchema.prefault({}),
  groups: groupsSchema.prefault({}),
  triggers: triggersSchema.prefault({}),
  temporal: temporal.prefault({}),
  storage: storageSchema.prefault({}),
  log: logSchema.prefault({}),
  metrics: metricsSchema.nullable().default(null),
  telemetry: telemetrySchema.nullable().default(null),
});

export type ConfigInput = z.input<typeof configSchema>;
