/** The native format. It fills in no default and changes no value, so what passes is used as it stands. */
import { z } from 'zod';
import { type ActionFields, kindNames, kinds } from './kinds/index.js';
import * as field from './schema-fields.js';
import { planRules, stepRules } from './schema-rules.js';

const stepId = z.union([
  z.string().regex(/^[A-Za-z0-9_-]{1,100}$/, 'must be 1 to 100 letters, digits, "_" or "-"'),
  z.int(),
]);
const anyId = z.union([z.string(), z.int()]);
const metadata = z.json().optional().describe('Free data, kept and not read.');

const commonFields = z.strictObject({
  id: stepId.describe('Names the step, once in its plan.'),
  description: z.string().optional().describe('Shown to approvers, judges and planners.'),
  args: field.jsonObject.optional().describe('The arguments of the action. Any string may hold ${{ expressions }}.'),
  needs: z
    .union([z.array(anyId), anyId])
    .optional()
    .describe('Steps that must end first. A step that an expression reads is needed too.'),
  run_if: z
    .enum(['all', 'any', 'always'])
    .optional()
    .describe('Run if all needs completed (the default), if any did and none failed, or however they ended.'),
  rerun: z
    .boolean()
    .optional()
    .describe(
      'With run_if: always, or receive. The step runs again, with a new idempotency key and through its gate, whenever a resume reruns something that it waited for. No planner or agent may set it.',
    ),
  when: field.condition.optional().describe('An expression; false skips the step.'),
  for_each: z
    .union([z.string(), z.array(z.json())])
    .optional()
    .describe('An expression or a list. Runs one instance for each element, with `item` and `index`.'),
  concurrency: field.count.optional().describe('With for_each: most instances at once.'),
  tolerate: field.tolerate.optional().describe('With for_each: how many instances may fail, such as 3 or "5%".'),
  batch: field.count.optional().describe('With for_each: how many instances may share one activity. Not for writes.'),
  repeat: field.repeat
    .optional()
    .describe('Runs rounds one after another, each with `index` and `previous`, the output of the one before or null.'),
  lock: field.lock
    .optional()
    .describe('A name, or several. One step of all runs holds each at a time. May hold expressions.'),
  approval: field.approval.optional().describe('Wait for a decision before the call: true, a message, or details.'),
  retry: field.retry.optional().describe('A number of attempts, or details.'),
  until: field.until.optional().describe('Repeat a read until a condition holds of its output.'),
  timeout: field.positiveDuration
    .optional()
    .describe(
      'Longest time for one attempt. Default: 10m, or 10s for code. A task has no default, and fails as `timeout` after this long.',
    ),
  effect: z
    .enum(['read', 'idempotent'])
    .optional()
    .describe('For shell.execute_command and http.request: says that the call is safe to repeat.'),
  expect: z
    .union([z.array(z.string()), field.jsonObject])
    .optional()
    .describe('Keys that the output must have, or a JSON Schema for it.'),
  judge: z
    .strictObject({
      rules: field.rules,
      criteria: field.name.optional().describe('What a model checks the output against.'),
    })
    .optional()
    .describe('How the outcome of this step is judged.'),
  on_failure: field.onFailure.optional().describe("Overrides the plan's on_failure."),
  optional: z.boolean().optional().describe('Its failure or rejection does not count against the run.'),
  undo: field.undo.optional().describe('The call that reverses this step in a rollback.'),
  estimate: field.estimate.optional().describe('Expected time and cost, for forecasts.'),
  metadata,
});

/** A field that does not name the step's kind. */
export type CommonField = keyof typeof commonFields.shape;

export interface Step extends z.infer<typeof commonFields>, ActionFields {}

const steps = z.array(z.lazy(() => stepSchema));

function actionFields(holdingSteps: boolean): Record<string, z.ZodType> {
  const fields = kindNames.flatMap((name) => {
    const { schema, description } = kinds[name];
    if ((typeof schema === 'function') !== holdingSteps) return [];
    return [[name, (typeof schema === 'function' ? schema(steps) : schema).optional().describe(description)] as const];
  });
  return Object.fromEntries(fields);
}

const { id, description, ...otherFields } = commonFields.shape;

/** Faults are listed in the order of these fields, so a step's own come before those of the steps inside it. */
export const stepSchema: z.ZodType<Step> = z
  .strictObject({ id, description, ...actionFields(false), ...otherFields, ...actionFields(true) })
  .check(stepRules);

export const planSchema = field.subPlanFields
  .extend({
    version: z.literal(1).optional().describe('The version of the format.'),
    steps: steps.optional().describe('The steps. One may need a later one.'),
    concurrency: field.count.optional().describe('Most calls in flight at once. Default: 16.'),
    on_failure: field.onFailure.optional().describe('What a failed step does to the run. Default: stop.'),
    labels: z
      .record(z.string(), z.string())
      .optional()
      .describe('Names and texts by which the run is found. A text may read inputs.'),
    rollback: z.boolean().optional().describe('Undo finished steps if the run does not complete.'),
    guard: z
      .boolean()
      .optional()
      .describe('Ask before any write that a model aims after reading outside text. Agents have this anyway.'),
    judge: z
      .strictObject({
        rules: field.rules,
        llm: z.boolean().optional().describe('Have a model judge failures that no rule matches.'),
      })
      .optional()
      .describe('How the outcome of every step is judged.'),
    budget: field.budgetSchema.optional().describe('What the run may spend.'),
    planner: z.literal('external').optional().describe('Leave replanning to whoever started the run.'),
    rolling: z
      .strictObject({
        window: field.count.optional().describe('Most steps added in a round. Default: 3.'),
        max_rounds: field.count.optional().describe('Most rounds. Default: 20.'),
        approval: z.boolean().optional().describe('Ask before running any steps that the planner adds.'),
      })
      .optional()
      .describe('When steps run out, the planner adds more or says that the goal is met.'),
    metadata,
  })
  .check(planRules);

export type Plan = z.infer<typeof planSchema>;

/** The fields that a sub-plan may not set. */
export const runSettings = Object.keys(planSchema.shape).filter(
  (name) => name !== 'steps' && !(name in field.subPlanFields.shape),
);
