/** What a test says. Nothing here changes a value, so what passes is used as it was given. */
import { z } from 'zod';
import { analyseExpression, ExpressionError } from '../expression/index.js';
import { glob } from '../plan/schema-fields.js';
import { listOf, nameHint, quote } from '../plan/wording.js';
import { isJsonObject, type Json, type JsonObject, runStatuses, stepStatuses } from '../protocol.js';

const anyJson = z.custom<Json>();
const object = z.custom<JsonObject>(isJsonObject, 'must be an object').meta({ title: 'object' });
const text = z.string().min(1);
const toolCall = z.strictObject({ tool: text, args: object.optional() });

function oneOrList<Item extends z.ZodType>(item: Item): z.ZodUnion<[Item, z.ZodArray<Item>]> {
  return z.union([item, z.array(item).min(1)]);
}

function refuse(ctx: z.RefinementCtx, message: string, hint?: string): void {
  ctx.addIssue({ code: 'custom', message, params: { hint } });
}

const outcomes = ['output', 'error', 'crash', 'calls'];

const mockEntry = z
  .strictObject({
    output: anyJson
      .optional()
      .describe("The call returns it. The test fails if it misses the tool's output schema, or a model's `schema`."),
    error: z
      .union([
        text,
        z.strictObject({ type: text.optional(), message: text.optional(), retryable: z.boolean().optional() }),
      ])
      .optional()
      .describe('The call throws this message, or `{type, message, retryable}`. The default type is `tool_error`.'),
    crash: z.literal(true).optional().describe('The call is cut off.'),
    reconcile: z
      .strictObject({ done: z.boolean(), output: anyJson.optional() })
      .optional()
      .describe('Beside `crash`: `{done, output}`, as the tool then finds. Without it, the tool cannot tell.'),
    calls: z
      .array(toolCall)
      .min(1)
      .optional()
      .describe("An agent's turn, which chooses these tools or plans, each as `{tool, args}`."),
    undo: toolCall
      .optional()
      .describe('`{tool, args}`, where the tool would call `ctx.undoWith`. Built-in tools name their own undos.'),
    usage: z
      .strictObject({ tokens: z.int().min(0).optional(), cost_usd: z.number().min(0).optional() })
      .optional()
      .describe('`{tokens, cost_usd}`, as the call would spend.'),
  })
  .superRefine((entry, ctx) => {
    if (outcomes.filter((name) => name in entry).length !== 1)
      refuse(
        ctx,
        `A mock has one of ${listOf(outcomes.map(quote), 'and')}.`,
        'For a tool that gives nothing, write { output: null }.',
      );
    else if (entry.reconcile && !entry.crash) refuse(ctx, '"reconcile" goes with "crash: true".');
  })
  .meta({ title: 'mock', description: 'A mock has exactly one of `output`, `error`, `crash` and `calls`.' });

const decisionNames = [
  'approve',
  'modify',
  'reject',
  'complete',
  'fail',
  'retry',
  'replan',
  'revise',
  'abort',
  'expire',
] as const;

const fieldsOf = new Map([
  ['modify', ['args', 'prompt']],
  ['complete', ['output']],
  ['revise', ['plan']],
]);

const wholeDecision = z
  .strictObject({
    decision: z
      .enum(decisionNames)
      .describe(
        "`expire` lets time pass until the request's timeout, or the run's budget, runs out. It serves a task and a `receive` too.",
      ),
    by: text
      .optional()
      .describe(
        'A verified person, with their groups from the config. If the config lists all who can sign in, only they meet a gate that names its approvers, with or without `by`.',
      ),
    reason: z.string().optional().describe('For the record.'),
    args: object.optional().describe('With `modify`.'),
    prompt: z.string().optional().describe('With `modify`, for a model step.'),
    output: anyJson.optional().describe('With `complete`.'),
    plan: object.optional().describe('With `revise`.'),
    refused: z.boolean().optional().describe('The run is to refuse it. Any other refusal fails the test.'),
  })
  .superRefine(({ decision, ...given }, ctx) => {
    const takes = decision === 'expire' ? [] : ['by', 'reason', 'refused', ...(fieldsOf.get(decision) ?? [])];
    const stray = Object.keys(given).find((name) => !takes.includes(name));
    if (stray !== undefined) refuse(ctx, `A decision to ${decision} takes no ${quote(stray)}.`);
  })
  .meta({ title: 'whole decision', description: 'A decision that needs more than its name.' });

const checkNames = ['inputs', 'steps', 'output', 'status', 'error', 'calls', 'requests'];

const check = text.superRefine((source, ctx) => {
  try {
    const unknown = analyseExpression(source).references.find(({ name }) => !checkNames.includes(name));
    if (!unknown) return;
    const hint = nameHint(unknown.name, checkNames) ?? `A check reads ${listOf(checkNames, 'and')}.`;
    refuse(ctx, `Nothing is named ${quote(unknown.name)}.`, hint);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    refuse(ctx, error.message, error.hint ?? undefined);
  }
});

const expectation = z
  .strictObject({
    status: z.enum(runStatuses).optional().describe("The run's."),
    output: anyJson.optional().describe('Its whole output.'),
    steps: z.record(z.string(), z.enum(stepStatuses)).optional().describe('The statuses of some steps, by id.'),
    calls: z
      .array(z.union([text, toolCall]))
      .optional()
      .describe(
        'Every call of a tool, with retries and undos, in the order in which they began. Each is a name, or `{tool, args}` with some of the arguments. Models, code and the planner are left out.',
      ),
    check: oneOrList(check)
      .optional()
      .describe(
        "Expressions that must hold. They read `inputs`, `output`, `status`, `error`, `requests`, the report's `steps` by id, and `calls`, each a [`TestCall`](#testcall).",
      ),
  })
  .meta({ title: 'expectation', description: 'What must hold once the run has ended, or is blocked.' });

const fields = {
  inputs: object.nullish().describe("The run's inputs."),
  run: z
    .strictObject({
      id: text.optional(),
      started_at: z.iso.datetime({ offset: true, error: 'must be a time like 2030-01-01T09:00:00Z' }).optional(),
      started_by: text.optional(),
    })
    .nullish()
    .describe(
      'What the run knows of itself: `{id, started_at, started_by}`. The defaults are `test`, `2030-01-01T00:00:00Z` and `tester`.',
    ),
  mocks: z
    .record(z.string(), oneOrList(mockEntry))
    .nullish()
    .describe(
      `A mock or a list, under each key. Each call takes the next of a list, and the last one repeats. A call takes the first of these that fits:

1. its step's id in the report, as \`refund[2]\` or \`deploy/push\`;
2. that id without indexes, for every instance or round, as \`each/send\`;
3. a glob of ids, as \`fetch_*\` or \`each[*]/send\`;
4. its tool's name or a glob, as \`llm\` or \`git.*\`, which covers undos too.

\`STEP/@undo\` is a step's undo. \`@judge\` or \`STEP/@judge\` is the model judge, whose output is an action or \`{action, feedback}\`. \`@planner\` or \`STEP/@planner\` is the planner, whose output is its answer, such as \`{steps}\`.`,
    ),
  real: oneOrList(glob)
    .nullish()
    .describe(
      'Tools, by name or glob, that are called for real where they have no mock. It covers only tools whose own `effect` is `read`, whatever a step says, and no undo or gated call.',
    ),
  decisions: z
    .record(z.string(), oneOrList(z.union([z.enum(decisionNames), wholeDecision])))
    .nullish()
    .describe(
      "A decision's name, a whole decision, or a list, keyed by step as mocks are. Each step goes through its list from the start. The key `replan` answers a request about the run's own plan, with `approve` or `{decision: revise, plan}`.",
    ),
  events: z
    .record(z.string(), anyJson)
    .nullish()
    .describe(
      'By name: the data of an event, or a list with one for each wait. Data that is a list goes inside another.',
    ),
  expect: expectation.nullish().describe('A test in a file fails without it.'),
};

export const testFileSchema = z.strictObject({
  plan: z
    .union([text, z.record(z.string(), anyJson), z.array(anyJson)])
    .describe("A file beside this one, a plan's name, or the plan itself."),
  tests: z
    .array(
      z.strictObject({ name: z.union([text, z.number()]).describe('What the results call it.'), ...fields }).meta({
        title: 'test',
        description: `One run, which it cannot resume. No notice is sent, no rate is waited for, and no other run holds a lock.
Calls end in the order in which they began, so a real run may order parallel branches otherwise.
It fails after 100,000 calls of one step, or 60 s of real time.`,
      }),
    )
    .min(1)
    .describe('At least one.'),
});

/** For the library, where a function may stand for a mock. */
export const testSchema = z.strictObject({
  ...fields,
  mocks: z.record(z.string(), oneOrList(z.union([mockEntry, z.function()]))).nullish(),
});

export type MockEntry = z.output<typeof mockEntry>;
export type WholeDecision = z.output<typeof wholeDecision>;
export type Expectation = z.output<typeof expectation>;
