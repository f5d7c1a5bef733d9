import { z } from 'zod';
import { analyseExpression, parseDuration } from '../expression/index.js';
import { limits } from '../limits.js';
import { budgetSchema } from '../plan/index.js';
import { condition, glob, quorumFields, quorumOf } from '../plan/schema-fields.js';
import type { Ceilings, Quorum } from '../protocol.js';
import { checkReads, markdown, oneOrMore } from './fields.js';

/** The calls of the tools that match the glob `tool`, whose arguments meet the expression `when`. */
export interface PolicyEntry {
  tool: string;
  when: string;
}

export interface ThrottleEntry extends PolicyEntry {
  calls: number;
  seconds: number;
}

export interface Policy {
  allow: string[];
  deny: string[];
  approve: (PolicyEntry & { quorum?: Quorum })[];
  trust: PolicyEntry[];
  throttle: ThrottleEntry[];
  ceilings: Ceilings;
  /** Unless it is set, the guard covers agents alone. */
  guard?: boolean;
  trustedOutput: string[];
  targets: { tool: string; names: string[] }[];
}

const names = new Map([['args', null]]);

const when = condition.superRefine((given, ctx) => {
  if (typeof given === 'string') checkReads(names, () => analyseExpression(given).references, [], ctx);
});

const entry = z.union([
  glob,
  z.strictObject({
    tool: glob.describe('The tool.'),
    when: when.optional().describe('Only calls for which this holds.'),
  }),
]);

const approveEntry = z.union([
  glob,
  z.strictObject({
    tool: glob.describe('The tool.'),
    when: when.optional().describe('Only calls for which this holds.'),
    ...quorumFields,
  }),
]);

const secondsIn: Record<string, number> = { s: 1, m: 60, h: 3600 };

function rateOf(rate: string | number): Pick<ThrottleEntry, 'calls' | 'seconds'> {
  const [, count, unit = ''] =
    /^\s*(\d+(?:\.\d+)?)\s*\/\s*(s|sec|second|m|min|minute|h|hr|hour)\s*$/i.exec(String(rate)) ?? [];
  return { calls: Number(count), seconds: secondsIn[unit.charAt(0).toLowerCase()] ?? NaN };
}

const rate = z
  .union([z.string(), z.number()])
  .refine((given) => rateOf(given).calls > 0, 'must be a rate above 0, such as 5/s, 100/m or 1000/h');

const throttleEntry = z.strictObject({
  tool: glob.describe('The tool.'),
  rate: rate.describe('Calls for each `s`, `m` or `h`, such as `5/s`.'),
  when: when.optional().describe('Only calls for which this holds, or cannot be evaluated.'),
});

const aboutDeny = {
  description: 'Tools that may not run, even if allowed.',
  details: markdown(
    'A plan that names one, as a step or an `undo`, is refused as `denied` before anything runs. Each call is',
    'checked again, so a new entry reaches open runs once the worker has restarted. Denying `llm` does not stop the',
    'judge or the planner.',
  ),
};

const aboutApprove = {
  description: 'Calls that always wait for a person. `--yes` does not answer these.',
  details: markdown(
    'Anyone who can reach the Temporal namespace can answer, unless the entry has `approvers`, `count` or',
    '`not_starter`. It then takes only decisions that come through [the server](../guides/team.md). Put such a rule',
    "here if it must hold for every plan, since whoever starts a run can leave out a step's `approval`.",
    '`dplan validate` warns of one that nobody in the config could meet.',
  ),
};

const aboutThrottle = {
  description: '[Rates](../guides/rate-limit.md) that calls keep to.',
  details: markdown(
    'A call waits under the first entry that matches it. All calls under an entry share its rate, across tools,',
    'runs and workers of the task queue, and every attempt counts.',
    '',
    "- The wait counts against no `timeout`, but takes a slot of the plan's `concurrency`. Give a throttled loop a",
    'lower one of its own if other steps are to run beside it.',
    '- A pause, a replan or an early end withdraws the calls that wait. To revise such a step, pause the run first.',
    "- For ten minutes from a step's first `rate_limit` error, such errors spend none of its attempts. The pauses",
    'between them grow as usual.',
    '- A throttled tool ignores `batch`. Notifications, the planner, the judge and `reconcile` are not throttled.',
    '- Calls arrive a little unevenly, so the period counts as 100 ms longer: `5/s` is five in 1.1 s. After a quiet',
    'spell each worker may make one call at once, and one that was too busy may make several.',
    '- Temporal keeps the rate, on a task queue for each entry. A cluster by default splits it among four',
    'partitions, which bunches calls and slows them. For a strict service, set',
    '`matching.numTaskqueueReadPartitions` and `matching.numTaskqueueWritePartitions` to 1 for the queues with',
    '`/turns/` in their name.',
    '- A changed `rate` holds for open runs once all workers have it. A run that waits under a removed or rewritten',
    'entry takes up the new ones within a minute. Otherwise a new entry holds only for plans that are checked',
    'afterwards.',
  ),
};

const aboutTargets = {
  description: 'For each tool, the arguments that say what a call acts on, as in `{ mail.send: [to, cc] }`.',
  details: markdown(
    "They replace the tool's own, and add up where several entries match. A name that is no argument of the tool",
    'gives a warning, and never lets more calls pass: the tool then keeps its own targets too. If it has none, only',
    'an entry with a `*` gives it any.',
  ),
};

export const policySchema = z.strictObject({
  allow: oneOrMore(glob).default(['*']).describe('Tools that may run. The rest are denied.'),
  deny: oneOrMore(glob).default([]).meta(aboutDeny),
  approve: oneOrMore(approveEntry).default([]).meta(aboutApprove),
  trust: oneOrMore(entry)
    .default([])
    .describe("Calls that skip their default gate. It lifts neither `approve`, a plan's own `approval` nor the guard."),
  throttle: oneOrMore(throttleEntry).default([]).meta(aboutThrottle),
  guard: z
    .boolean()
    .optional()
    .describe(
      '`true` has [the guard](../concepts/guard.md) cover every model, and `false` turns it off for plans that ' +
        'do not set it. Default: it covers agents.',
    ),
  trusted_output: oneOrMore(glob).default([]).describe('Tools whose output the guard does not count as outside text.'),
  targets: z
    .record(glob, oneOrMore(z.string().min(1)))
    .default({})
    .meta(aboutTargets),
  budget: budgetSchema.default({}).meta({
    title: 'object',
    description: "Ceilings on the `tokens`, `cost_usd`, `duration` and `replans` of a plan's [budget](plan.md#budget).",
  }),
  concurrency: z
    .int()
    .min(1)
    .default(limits.defaultConcurrencyCeiling)
    .describe("A ceiling on a plan's `concurrency`."),
});

export function resolvePolicy(policy: z.output<typeof policySchema>): Policy {
  const { allow, deny, trust, guard, trusted_output: trustedOutput, budget, concurrency } = policy;
  const ceilings: Ceilings = {
    concurrency,
    ...(budget.tokens !== undefined && { tokens: budget.tokens }),
    ...(budget.cost_usd !== undefined && { costUsd: budget.cost_usd }),
    ...(budget.duration !== undefined && { durationMs: parseDuration(budget.duration) }),
    ...(budget.replans !== undefined && { replans: budget.replans }),
  };
  const throttle = policy.throttle.map((each) => ({ ...resolveEntry(each), ...rateOf(each.rate) }));
  const approve = policy.approve.map((each) => {
    const quorum = typeof each === 'string' ? undefined : quorumOf(each);
    return { ...resolveEntry(each), ...(quorum && { quorum }) };
  });
  const targets = Object.entries(policy.targets).map(([tool, names]) => ({ tool, names }));
  return {
    allow,
    deny,
    approve,
    trust: trust.map(resolveEntry),
    throttle,
    ceilings,
    ...(guard !== undefined && { guard }),
    trustedOutput,
    targets,
  };
}

function resolveEntry(given: z.output<typeof entry>): PolicyEntry {
  const { tool, when = true } = typeof given === 'string' ? { tool: given } : given;
  if (typeof when === 'string') return { tool, when };
  return { tool, when: when ? 'True' : 'False' };
}

export const aboutPolicy = {
  description:
    'Which tools may run, which calls wait for a person, and how fast they go. No plan, flag or decision ' +
    'loosens it.',
  details: markdown(
    'A tool is given by its name, in which `*` matches any characters, dots too. Model and code steps go by `llm`',
    'and `code`, so a narrow `allow` must list them. One entry needs no list around it. A `when` reads only `args`:',
    "the step's resolved arguments, before the tool fills in its defaults.",
    '',
    'A call waits for approval if `approve` matches it, or the plan says so. So does a call of a built-in or MCP',
    'tool that is not a `read`, unless `trust` matches it. Your own tools have no such default. If a `when` cannot',
    "be evaluated, the call waits. Gates and ceilings are fixed when a run's plan is checked.",
    '',
    'A `deny` or `approve` entry for `filesystem.read_file` or `filesystem.write_file` also holds for the table',
    'tool that reads or writes. One of `trust` does not. `http.get` with `save_to` must pass the policy twice: as itself, and as',
    '`filesystem.write_file` with the file as `args.path`.',
    '',
    'An entry that matches no tool does nothing, so **a misspelt `deny` denies nothing**. `dplan validate`,',
    '`dplan tools` and a starting worker warn of it, unless it could match an MCP server that is down. The two',
    'commands do not know tools that you pass to `createWorker` in code, and warn of entries for those too.',
  ),
};
