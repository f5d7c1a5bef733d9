/** The `triggers` section: what starts a run, or sends one an event, with nobody there. */
import { z } from 'zod';
import { analyseExpression, hasExpression, type Reference } from '../expression/index.js';
import { firstSlip } from '../plan/check/braces.js';
import { type Path, stringsIn } from '../plan/path.js';
import { condition, jsonObject } from '../plan/schema-fields.js';
import { quote } from '../plan/wording.js';
import type { Json, JsonObject } from '../protocol.js';
import { variableName } from './access.js';
import { checkReads, inAnyCase, markdown, referencesIn, text } from './fields.js';
import { type Schedule, scheduleSchema } from './schedule.js';

const webhookSchemes = ['github', 'stripe', 'slack', 'standard', 'token'] as const;

export interface Start {
  plan: string;
  inputs: JsonObject;
}

export interface Send {
  run: string;
  event: string;
  data: Json;
}

export interface ScheduleTrigger {
  kind: 'schedule';
  name: string;
  schedule: Schedule;
  does: Start;
}

export interface WebhookTrigger {
  kind: 'webhook';
  name: string;
  scheme: (typeof webhookSchemes)[number];
  secretEnv: string;
  when: string;
  does: Start | { send: Send };
}

export type Trigger = ScheduleTrigger | WebhookTrigger;

const aboutSend = {
  description: 'For a webhook, in place of `plan`: an event for a step with `receive`.',
  details: markdown(
    'The sender can reach any run of the task queue whose id it knows, so write `event` as fixed text unless it may',
    "choose among all events. The reply does not wait for the run. Data that misses the step's `expect` is refused",
    "in the report's `decisions`, and the step waits on.",
  ),
};

const aboutSchedule = {
  description: 'When to start the plan.',
  details: markdown(
    "A starting worker creates, updates and removes its task queue's schedules until they agree with its config. It",
    'undoes edits made in Temporal, but keeps a pause. So give all workers of a queue the same triggers: one that',
    'lacks a trigger removes its schedule. A worker that cannot make one does not start, and one that has none',
    'needs no access to the Schedules API. If only the workers are down, a run still starts, and waits for one.',
  ),
};

const aboutWebhook = {
  description: 'Has the server take deliveries at `POST /hooks/NAME`.',
  details: markdown(
    'Copies of a delivery are one run or one event, on any server, and the first counts. The run is the memory, so',
    'keep runs for longer than their senders retry. A copy starts anew once Temporal has forgotten the run, which',
    'may take a minute after a deletion, or if the trigger or the task queue is renamed.',
    '',
    '**A signature covers the body, and not the query or other headers**, so decide what matters from the body. It',
    'is checked on the raw bytes, which a proxy must not change. A signed time must be within five minutes of the',
    "server's. Of several signatures in a header, one that fits is enough.",
  ),
};

const aboutScheme = {
  description: 'How a delivery proves itself.',
  details: markdown(
    'Each has its own proof, and its own way to know a copy:',
    '',
    '- `github`: `X-Hub-Signature-256`. A `ping` is ignored. GitHub signs no time and no id, so equal bodies are',
    'one delivery, and **Redeliver** starts nothing new. A signature never goes stale, so change the secret if a',
    'delivery may have leaked. GitHub does not retry by itself: after a 503, redeliver.',
    "- `stripe`: `Stripe-Signature`, with the endpoint's `whsec_…` secret. A copy has the same event `id`, or else",
    'body.',
    "- `slack`: `X-Slack-Signature` and `X-Slack-Request-Timestamp`, with the app's signing secret. A copy has the",
    "same `event_id`, or else body. The URL challenge is answered, and a click's `payload` is the body itself.",
    'An event is in `trigger.body.event`, and a slash command has `trigger.body.command` and `trigger.body.text`.',
    'Slack wants 200 for a command or a click, and may show an error for the 202 although the run has started. Have',
    "the plan answer to the body's `response_url`.",
    '- `standard`: [Standard Webhooks](https://www.standardwebhooks.com), with a secret of `whsec_` and base64. A',
    'copy has the same `webhook-id`. Only `v1` signatures are checked, and the extension for verifying an endpoint',
    'is not supported.',
    '- `token`: `Authorization: Bearer SECRET`, with at least 20 random characters. A copy has the same',
    '`Idempotency-Key`, and without one each delivery is new.',
  ),
};

const fields = z.strictObject({
  plan: text
    .optional()
    .describe('The [named plan](#plans) to start. A starting worker and `dplan validate` warn if it does not exist.'),
  inputs: jsonObject.optional().describe('Its inputs, which may hold expressions.'),
  send: z
    .strictObject({
      run: text.describe("The run's id."),
      event: text.describe("The event's name."),
      data: z.json().default(null).describe('Its data.'),
    })
    .optional()
    .meta(aboutSend),
  schedule: scheduleSchema.optional().meta(aboutSchedule),
  webhook: z
    .strictObject({
      scheme: inAnyCase(z.enum(webhookSchemes)).meta(aboutScheme),
      secret_env: variableName.describe(
        "The server's variable that holds the secret, less any space around it. Without it the server does not " +
          'start. Workers do not need it.',
      ),
    })
    .optional()
    .meta(aboutWebhook),
  when: condition.optional().describe('For a webhook: deliveries for which this is false are ignored.'),
});

type Fields = z.output<typeof fields>;

const credentialName =
  /authorization|cookie|signature|token|secret|passw|credential|assertion|(api|access).?key|^key$|(?<![a-z])(auth|sig|hmac|jwt|oidc)(?![a-z])/i;

/** Such a header, or field of a query, is kept from expressions, and so from a run's history. */
export function namesCredential(name: string): boolean {
  return credentialName.test(name);
}

function checkExpressions({ webhook, inputs, send, when }: Fields, ctx: z.RefinementCtx): void {
  const names = new Map([['trigger', ['name', 'time', ...(webhook ? ['body', 'headers', 'query'] : [])]]]);
  const check = (references: () => Reference[], path: Path): void => {
    let found: Reference[] = [];
    checkReads(names, () => (found = references()), path, ctx);
    for (const [part, key] of found.map((reference) => reference.path)) {
      if ((part !== 'headers' && part !== 'query') || !namesCredential(String(key))) continue;
      const message = `"trigger.${part}" leaves out ${quote(String(key))}, which may be a credential or a signature.`;
      const hint = 'Have the sender put it in the body, or give it another name.';
      ctx.addIssue({ code: 'custom', path: [...path], message, params: { hint }, continue: true });
    }
  };
  for (const [template, path] of stringsIn({ inputs, send }, [])) {
    check(() => referencesIn(template), path);
    const isBare = /^trigger\.(name|time|body|headers|query)\b/.test(template);
    const [written, meant] = isBare ? [template, `\${{ ${template} }}`] : (firstSlip(template, names) ?? []);
    if (written === undefined) continue;
    const hint = `To read the value, write "${meant}".`;
    const message = `${quote(written)} would be passed on as this very text.`;
    ctx.addIssue({ code: 'custom', path: [...path], message, params: { hint }, continue: true });
  }
  if (typeof when === 'string') check(() => analyseExpression(when).references, ['when']);
}

function read(
  { plan, inputs, send, schedule, webhook, when }: Fields,
  ctx: z.RefinementCtx,
): (name: string) => Trigger {
  const refuse = (message: string, ...path: string[]): never => {
    ctx.addIssue({ code: 'custom', path, message });
    return z.NEVER;
  };
  if (plan !== undefined && send) return refuse('must have "plan" or "send", not both');
  if (plan !== undefined && hasExpression(plan))
    return refuse('must be the name of a plan, with no expression', 'plan');
  if (send && inputs) return refuse('is for a trigger with "plan". Give an event its "data"', 'inputs');
  const does = plan === undefined ? send && { send } : { plan, inputs: inputs ?? {} };
  if (!does) return refuse('must have "plan", the name of a plan to start, or "send"');
  if (schedule && webhook) return refuse('must have "schedule" or "webhook", not both');
  if (webhook) {
    const source = typeof when === 'string' ? when : when === false ? 'False' : 'True';
    return (name) => ({
      kind: 'webhook',
      name,
      scheme: webhook.scheme,
      secretEnv: webhook.secret_env,
      when: source,
      does,
    });
  }
  if (!schedule) return refuse('must have "schedule" or "webhook"');
  if ('send' in does) return refuse('is for a webhook. A schedule starts a plan', 'send');
  if (when !== undefined) return refuse("is for a webhook. Put a schedule's condition on the plan's steps", 'when');
  return (name) => ({ kind: 'schedule', name, schedule, does });
}

export const triggersSchema = z
  .record(z.string(), fields.superRefine(checkExpressions).transform(read))
  .transform((given, ctx): Trigger[] =>
    Object.entries(given).map(([name, named]) => {
      const message = `A trigger's name has 1 to 64 letters, digits, "_" or "-", unlike ${quote(name)}.`;
      if (!/^[\w-]{1,64}$/.test(name)) ctx.addIssue({ code: 'custom', path: [name], message, params: { hint: null } });
      return named(name);
    }),
  );

/** Whether the config's value at this place goes to a run, where only the plan knows if it is text or a number. */
export function isPassedOn([section, , field, inner]: Path): boolean {
  return section === 'triggers' && (field === 'inputs' || (field === 'send' && inner === 'data'));
}

export const aboutTriggers = {
  description:
    '[Schedules and webhooks](../guides/triggers.md) that start runs, by name. A name has 1 to 64 ' +
    'letters, digits, `_` or `-`.',
  details: markdown(
    'A trigger has `schedule` or `webhook`, and `plan` or `send`. Its expressions read only `trigger`:',
    '',
    '- `trigger.name` is its name.',
    "- `trigger.time` is when a scheduled run was due, on the schedule's clocks (`2030-07-01T02:00:00+02:00`),",
    'however late it starts. For a webhook it is when the delivery came, in UTC.',
    "- `trigger.body` is a delivery's JSON or form, or null if it is empty. It must be UTF-8, of at most 5 MiB and",
    'nested at most 64 deep. A `${{ }}` in it is never evaluated. An integer past 2^53 becomes text, unless it has',
    'a point or an exponent.',
    "- `trigger.headers` has the headers, by their names in any case, and `trigger.query` the URL's query. Both",
    'leave out whatever holds the secret or is named like a credential: `authorization`, `cookie`, `key`, or with',
    '`token`, `secret`, `signature` or `api-key` in it. A config that reads one is refused.',
    '',
    'The fields of a form or a query are text, and one that comes twice is a list. A missing key is an error, so',
    "use `.get('key')` where deliveries differ. In `inputs` and `send.data`, an unquoted number that YAML would",
    'change, such as `1.10`, is refused. So is `${trigger.name}` or `{{ trigger.name }}`, which would go out as text.',
    '',
    "A run's id starts with `trigger:TASK_QUEUE:NAME-`, and ends with the due time in UTC or a digest of the",
    'delivery. Its report has `trigger: {name, kind}`, and `started_by` is `trigger:NAME`. A firing whose plan or',
    'inputs are refused is a failed run, which you can resume.',
  ),
};
