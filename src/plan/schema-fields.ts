/** The values that the fields of a plan and its steps take. */
import { z } from 'zod';
import { hasExpression, parseDuration } from '../expression/index.js';
import { limits } from '../limits.js';
import { accountName, globForm, type Quorum, triggerPrefix } from '../protocol.js';
import { about } from './about.js';

export const name = z.string().min(1);
export const count = z.int().min(1);
export const jsonObject = z.record(z.string(), z.json());
export const condition = z.union([z.string(), z.boolean()]);
export const glob = z.string().regex(globForm, 'must be a tool\'s name, with "*" as the only wildcard, such as git.*');
export const lock = z.union([name, z.array(name)]);
export const metadata = z.json().optional().describe('Free data, kept and not read.');
export const onFailure = z.enum(['stop', 'continue', 'replan', 'escalate']);

function isDuration(value: string | number): boolean {
  return parseDuration(value) !== undefined;
}

const textOrNumber = z.union([z.string(), z.number()]);
const notDuration = 'must be a duration such as 250ms, 30s, 10m, 2h or 7d, or a number of seconds, up to 100 years';

export const durationSchema = textOrNumber.refine(isDuration, notDuration);
export const positiveDuration = durationSchema.refine((value) => parseDuration(value) !== 0, 'must be longer than 0');
export const durationOrExpression = textOrNumber.refine(
  (value) => (typeof value === 'string' && hasExpression(value)) || isDuration(value),
  notDuration,
);

const criterion = z.strictObject({
  description: name.describe('What must be true when the run ends.'),
  check: condition.optional().describe('An expression that says whether it is.'),
});

const goal = z.union([
  z.string(),
  z.strictObject({
    description: name.describe('What the plan is for.'),
    success_criteria: z.array(criterion).optional().describe('Checked once all steps have ended well.'),
    constraints: z.array(z.string()).optional().describe('What a planner must respect.'),
  }),
]);

const inputDeclaration = z
  .object({
    name: name.describe('Names the input. Any JSON Schema keywords may follow. With no `default`, it is required.'),
    untrusted: z.boolean().optional().describe('Marks text that somebody outside the team may have written.'),
  })
  .catchall(z.json());

/** What a run's own plan and a sub-plan both have, apart from their steps. */
export const subPlanFields = z.strictObject({
  id: z
    .union([name, z.int()])
    .optional()
    .meta(about("Names the plan. Default: its file's name.", ['Without a file, it is `plan`.'])),
  goal: goal
    .optional()
    .meta(
      about('What the plan is for: text, or a description with criteria and constraints.', [
        'The criteria are checked once all steps have ended and no required one has gone wrong. The report lists each under `criteria`, with `met`.',
        'A `check` that is false fails the run as `goal_unmet`. So does one that cannot be evaluated, with a warning in the event log.',
        "A criterion with no `check` goes to [the judge's model](../guides/models.md), if there is one. `met` is `null` if nothing judged it, or if the run did not get that far.",
        'In a sub-plan, an unmet check fails the `plan` step as `goal_unmet`, and is not listed in `criteria`.',
      ]),
    ),
  inputs: z
    .union([jsonObject, z.array(inputDeclaration)])
    .optional()
    .meta(
      about('A list of declarations, or names with default values, where null means the caller must give one.', [
        'In a declaration, a key that is no JSON Schema keyword is refused, unless it starts with `x-`. `default: null` makes an input optional, whatever its type.',
        'A mapping declares no types: there, `replicas: { type: integer }` is a default that happens to be an object.',
        "A value that does not fit is `invalid_input`, before any step runs. The report's `inputs` has the values used, defaults included.",
        'The text of `--input` stays text if the input\'s type takes it, so `version=1.10` is `"1.10"`. For any other type it is read as JSON. An input with no type stays text, unless a default that is not text, or a bound such as `minimum`, implies a type.',
        'For an input that may be a `boolean`, `true` and `false` in any letter case are never text. Values from an inputs file or a program already have types, and are not converted.',
        'All text but the empty one is true. So where an input with no type stands bare in a condition, also in a sub-plan, the texts `false`, `no`, `off` and `0` are refused. YAML reads an unquoted `no` or `off` as text. Declare a `boolean` or a `string`, or compare the input.',
        'A resume may change an input that no kept step has read. A step is kept if it completed or was rejected, or if its write took effect or is in doubt, and it has read each input that its own fields name. Redo such a step with `--from`. An assistant or a caller with the role `agent` may not change inputs.',
        'A corrected plan may give an input another default. The run then warns of a kept step that read the old one.',
      ]),
    ),
  order: z
    .enum(['listed', 'graph'])
    .optional()
    .meta(
      about('One step at a time, or every ready step at once. Default: graph if any step writes needs.', [
        '`listed` starts the first step in the list whose needs have ended. While that waits for a timer or a person, so do the others.',
        'Only written `needs` switch the default to `graph`. Reading a step in an expression does not.',
        'Each sub-plan has its own `order`.',
      ]),
    ),
  lock: lock
    .optional()
    .meta(
      about('A name, or several. One run at a time holds each, from start to end. May read inputs.', [
        'It is held from before the first step until the run ends, rollback included. A resume takes it again.',
        "A sub-plan's lock is held as if it stood on the `plan` step, together with that step's own.",
      ]),
    ),
  output: z
    .json()
    .optional()
    .meta(
      about('The result. Any string in it may hold ${{ expressions }}.', [
        'It is `null` unless the run completes. If it cannot be evaluated, the run fails.',
      ]),
    ),
});

export const ruleSchema = z.strictObject({
  id: name.optional().describe('Names the rule in judgments. Default: rule-1, rule-2, and so on.'),
  when: condition.describe('An expression over output, success, error, error_type, step, goal and inputs.'),
  action: z.enum(['accept', 'retry', 'replan', 'escalate', 'fail']).describe('The judgment if the rule matches.'),
  feedback: z.string().optional().describe('Text for the next attempt or the planner. May hold expressions.'),
  priority: z.number().optional().describe('Higher goes first. Default: 0.'),
});

export const rules = z.array(ruleSchema).optional().describe('The first rule that matches gives the judgment.');

export const budgetSchema = z.strictObject({
  tokens: z.int().min(0).optional().describe('Most model tokens.'),
  cost_usd: z.number().min(0).optional().describe('Most model cost, in US dollars.'),
  duration: positiveDuration.optional().describe('Longest time for the run, waiting included.'),
  replans: z.int().min(0).optional().describe('Most replans after failures. Default: 3.'),
});

export const tolerate = z.union([
  z.int().min(0),
  z.string().regex(/^(100(\.0+)?|\d{1,2}(\.\d+)?)%$/, 'must be a count, or a share from "0%" to "100%"'),
]);

export const personName = name
  .max(254)
  .regex(/^[^\s\p{C}](?:[^\p{C}]*[^\s\p{C}])?$/u, 'must be a name with no hidden character, and no space around it')
  .refine((given) => !hasExpression(given), 'must be a name as it stands, since no expression is read here')
  .refine((given) => !given.startsWith(triggerPrefix), `must not start with "${triggerPrefix}", which names a trigger`);

/** The fields that make a gate a quorum, in a plan or the policy. */
export const quorumFields = {
  approvers: z
    .union([z.array(personName).min(1).max(limits.approvers), personName])
    .optional()
    .describe('The users and groups who may approve. Default: anyone who may answer requests.'),
  count: count.max(limits.approvers).optional().describe('How many different people must approve. Default: 1.'),
  not_starter: z.boolean().optional().describe('Leave out whoever started, revised or resumed the run.'),
};

export function quorumOf(given: z.output<z.ZodObject<typeof quorumFields>>): Quorum | undefined {
  const { approvers, count, not_starter } = given;
  if (approvers === undefined && count === undefined && !not_starter) return undefined;
  return {
    ...(approvers !== undefined && { approvers: [...new Set([approvers].flat().map(accountName))] }),
    count: count ?? 1,
    ...(not_starter && { notStarter: true }),
  };
}

export const approval = z.union([
  z.boolean(),
  name,
  z.strictObject({
    message: z.string().optional().describe('Shown to the approver. May hold expressions.'),
    when: condition.optional().describe('Ask only if this expression holds.'),
    timeout: positiveDuration.optional().describe('How long to wait for a decision. Default: without end.'),
    on_timeout: z.enum(['reject', 'abort']).optional().describe('What the timeout does. Default: reject.'),
    ...quorumFields,
  }),
]);

export const retry = z.union([
  count,
  z.strictObject({
    attempts: count.optional().describe('Most attempts, the first included. Default: 3.'),
    delay: durationSchema.optional().describe('The pause before the second attempt. Default: 1s.'),
    backoff: z.number().min(1).optional().describe('Each pause is this many times the last. Default: 2.'),
    max_delay: durationSchema.optional().describe('The longest pause. Default: 1m, or the delay if that is longer.'),
    on: z
      .union([z.array(name), name])
      .optional()
      .describe('The error types to retry.'),
  }),
]);

export const until = z.strictObject({
  when: condition.describe('An expression over `output` that ends the repeating.'),
  every: positiveDuration.optional().describe('The pause between calls. Default: 10s.'),
  timeout: positiveDuration.optional().describe('When to give up. Default: 1h.'),
});

export const repeat = z.strictObject({
  until: condition.describe("An expression over a round's `output` and `index` that ends the repeating."),
  max: count.optional().describe('Most rounds. The step fails if `until` does not hold by then. Default: 100.'),
  every: positiveDuration.optional().describe('The pause between rounds. Default: none.'),
});

export const undo = z.strictObject({
  tool: name.describe('The tool that reverses the step.'),
  args: jsonObject.optional().describe("Its arguments. Expressions may read the step's `output`."),
  also_failed: z.boolean().optional().describe('Also undo a step that failed part-way.'),
});

export const estimate = z.strictObject({
  duration: durationSchema.optional().describe('The expected time.'),
  cost_usd: z.number().min(0).optional().describe('The expected cost, in US dollars.'),
});
