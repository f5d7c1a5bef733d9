import { z } from 'zod';
import { parseDuration } from '../expression/index.js';
import { stringsIn } from '../plan/path.js';
import { jsonObject, positiveDuration } from '../plan/schema-fields.js';
import type { JsonObject, NoticeKind } from '../protocol.js';
import { checkReads, inAnyCase, markdown, oneOrMore, referencesIn, text } from './fields.js';

export interface NotifyEntry {
  on: NoticeKind[];
  tool: string;
  args: JsonObject;
  /** Requests that open within this time are one notice. */
  gatherMs?: number;
}

const kind = z.enum(['request', 'completed', 'failed']);

export const noticeNames = new Map([
  ['event', null],
  ['secrets', null],
]);

const args = jsonObject.superRefine((given, ctx) => {
  for (const [template, path] of stringsIn(given, [])) checkReads(noticeNames, () => referencesIn(template), path, ctx);
});

const aboutGather = {
  title: 'duration',
  description: 'Requests that open within this time of the first are one notice.',
  details: markdown(
    'It leaves out those that were answered meanwhile, and has at most 1,000. With several, `message` counts and',
    'names them, `answers` is empty, and `command` and `url` show the run.',
  ),
};

const aboutArgs = {
  description: 'Its arguments. Expressions read only `secrets` and `event`.',
  details: markdown(
    'The fields of `event` are:',
    '',
    '- `type`, `run_id`, `plan_id`, `status`, and the time, `at`.',
    '- `message`: one line of up to 500 characters that says what is asked, or how the run ended.',
    "- `request`, the run's `error`, and the `step_id` that asks or failed. Each may be null. `requests` has all",
    'the requests of the notice.',
    '- `answers`: commands that answer the request, quoted for a shell, with `JSON` and `PLAN` for you to replace.',
    '- `command`: the first of those, or for an escalation or an ending, the `dplan status` that shows it.',
    "- `url`: the page of the request or the run, under `server.url` or else the local stack's address. It is null",
    'with neither, and signs nobody in.',
  ),
};

export const notifySchema = z.array(
  z
    .strictObject({
      on: oneOrMore(inAnyCase(kind))
        .default(kind.options)
        .describe(
          'When to call: a `request` has opened, or the run has `completed`, or `failed`, which is every other ' +
            'ending.',
        ),
      gather: positiveDuration.optional().meta(aboutGather),
      tool: text.describe('The tool to call.'),
      args: args.default({}).meta(aboutArgs),
    })
    .refine(({ on, gather }) => gather === undefined || on.includes('request'), {
      path: ['gather'],
      error: 'gathers only requests, so "on" must have "request"',
    })
    .transform(({ gather, ...entry }): NotifyEntry =>
      gather === undefined ? entry : { ...entry, gatherMs: parseDuration(gather) },
    ),
);

export const aboutNotify = {
  description: 'Tool calls that tell people when a run waits or ends.',
  details: markdown(
    'The tool must exist, be allowed and accept the arguments, or the config is refused. These calls are never',
    'gated, and one that fails is only a warning. An attempt has 10 s. There are up to three, under one idempotency',
    'key: after `rate_limit` or an error marked `retryable`, and, unless the tool is a `write`, after `timeout` or',
    "`connection_error`. A step's wait for an event is never announced.",
  ),
};
