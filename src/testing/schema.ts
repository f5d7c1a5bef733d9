/** What a test says. Nothing here changes a value, so what passes is used as it was given. */
import { z } from 'zod';
import { analyseExpression, ExpressionError } from '../expression/index.js';
import { listOf, nameHint, quote } from '../plan/wording.js';
import { globForm, isJsonObject, type Json, type JsonObject, runStatuses, stepStatuses } from '../protocol.js';

const anyJson = z.custom<Json>();
const object = z.custom<JsonObject>(isJsonObject, 'must be an object');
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
    output: anyJson.optional(),
    error: z
      .union([
        text,
        z.strictObject({ type: text.optional(), message: text.optional(), retryable: z.boolean().optional() }),
      ])
      .optional(),
    crash: z.literal(true).optional(),
    /** What the tool finds after the crash. Without it, the tool cannot tell. */
    reconcile: z.strictObject({ done: z.boolean(), output: anyJson.optional() }).optional(),
    /** For an agent's turn. `tool` may also name a plan that it is offered. */
    calls: z.array(toolCall).min(1).optional(),
    /** What the tool would give `ctx.undoWith`, and `ctx.spend`. */
    undo: toolCall.optional(),
    usage: z.strictObject({ tokens: z.int().min(0).optional(), cost_usd: z.number().min(0).optional() }).optional(),
  })
  .superRefine((entry, ctx) => {
    if (outcomes.filter((name) => name in entry).length !== 1)
      refuse(
        ctx,
        `A mock has one of ${listOf(outcomes.map(quote), 'and')}.`,
        'For a tool that gives nothing, write { output: null }.',
      );
    else if (entry.reconcile && !entry.crash) refuse(ctx, '"reconcile" goes with "crash: true".');
  });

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
    decision: z.enum(decisionNames),
    by: text.optional(),
    reason: z.string().optional(),
    args: object.optional(),
    prompt: z.string().optional(),
    output: anyJson.optional(),
    plan: object.optional(),
    /** The run is to refuse it. */
    refused: z.boolean().optional(),
  })
  .superRefine(({ decision, ...given }, ctx) => {
    const takes = decision === 'expire' ? [] : ['by', 'reason', 'refused', ...(fieldsOf.get(decision) ?? [])];
    const stray = Object.keys(given).find((name) => !takes.includes(name));
    if (stray !== undefined) refuse(ctx, `A decision to ${decision} takes no ${quote(stray)}.`);
  });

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

const expectation = z.strictObject({
  status: z.enum(runStatuses).optional(),
  output: anyJson.optional(),
  steps: z.record(z.string(), z.enum(stepStatuses)).optional(),
  calls: z.array(z.union([text, toolCall])).optional(),
  check: oneOrList(check).optional(),
});

const fields = {
  inputs: object.nullish(),
  run: z
    .strictObject({
      id: text.optional(),
      started_at: z.iso.datetime({ offset: true, error: 'must be a time like 2030-01-01T09:00:00Z' }).optional(),
      started_by: text.optional(),
    })
    .nullish(),
  mocks: z.record(z.string(), oneOrList(mockEntry)).nullish(),
  real: oneOrList(z.string().regex(globForm, 'must be a tool\'s name, with "*" as the only wildcard')).nullish(),
  decisions: z.record(z.string(), oneOrList(z.union([z.enum(decisionNames), wholeDecision]))).nullish(),
  events: z.record(z.string(), anyJson).nullish(),
  expect: expectation.nullish(),
};

export const testFileSchema = z.strictObject({
  plan: z.union([text, z.record(z.string(), anyJson), z.array(anyJson)]),
  tests: z.array(z.strictObject({ name: z.union([text, z.number()]), ...fields })).min(1),
});

/** For the library, where a function may stand for a mock. */
export const testSchema = z.strictObject({
  ...fields,
  mocks: z.record(z.string(), oneOrList(z.union([mockEntry, z.function()]))).nullish(),
});

export type MockEntry = z.output<typeof mockEntry>;
export type WholeDecision = z.output<typeof wholeDecision>;
export type Expectation = z.output<typeof expectation>;
