/** The native format. It fills in no default and changes no value, so what passes is used as it stands. */
import { z } from 'zod';
import { about } from './about.js';
import { type ActionFields, kindNames, kinds } from './kinds/index.js';
import * as field from './schema-fields.js';
import { planRules, stepRules } from './schema-rules.js';
import { commonFields } from './step-fields.js';

export interface Step extends z.infer<typeof commonFields>, ActionFields {}

const steps = z.array(z.lazy(() => stepSchema));

function actionFields(holdingSteps: boolean): Record<string, z.ZodType> {
  const fields = kindNames.flatMap((name) => {
    const { schema, description, details } = kinds[name];
    if ((typeof schema === 'function') !== holdingSteps) return [];
    const value = typeof schema === 'function' ? schema(steps) : schema;
    return [[name, value.optional().meta(about(description, details))] as const];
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
    steps: steps
      .optional()
      .meta(
        about('The steps. One may need a later one.', [
          'Required, unless the plan is `rolling`. The list may be empty.',
        ]),
      ),
    concurrency: field.count
      .optional()
      .meta(
        about('Most calls in flight at once. Default: 16.', [
          'It counts over the whole run, sub-plans included. A free slot goes to the step that is listed first. A step that waits for a request, a timer, a lock or its next poll holds none.',
        ]),
      ),
    on_failure: field.onFailure
      .optional()
      .meta(
        about('What a failed step does to the run. Default: stop.', [
          'It applies when a required step has failed for good. A rejection never stops a run: it skips the steps that need the rejected one.',
          '`stop` ends the run early as `failed`, with the step in `stopped_at_step`.',
          '`continue` skips the steps that need it. The others run, and the run ends `failed`.',
          '`replan` [asks for a new plan](../concepts/recovery.md).',
          '`escalate` asks a person to retry, complete or fail the step. Failing it stops the run.',
        ]),
      ),
    labels: z
      .record(z.string(), z.string())
      .optional()
      .meta(
        about('Names and texts by which the run is found. A text may read inputs.', [
          'A run has up to 20. A name is 1 to 64 letters, digits, `_`, `-`, `.` or `/`, and a text has up to 256 characters. A text that comes out `null` is left out.',
        ]),
      ),
    rollback: z
      .boolean()
      .optional()
      .meta(
        about('Undo finished steps if the run does not complete.', [
          "When the run ends `failed`, `rejected` or `aborted`, each finished step's [`undo`](#undo) is called, one at a time, the last to finish first. That includes instances, the steps of sub-plans, and a write that returned but missed its `expect`.",
          'The run keeps its status, and each undone step reports `undo: {status, error}`. If an undo fails or is rejected, the next still runs.',
          'The budget does not apply. An abort ends the rollback.',
        ]),
      ),
    guard: z
      .boolean()
      .optional()
      .meta(
        about('Ask before any write that a model aims after reading outside text. Agents have this anyway.', [
          'It extends [the guard](../concepts/guard.md) to `llm` steps, planners, and outside agents that revise the run.',
          'A named plan that sets it turns it on for any run that uses that plan. No planner or agent turns it off, and `false` is the same as none.',
        ]),
      ),
    judge: z
      .strictObject({
        rules: field.rules,
        llm: z.boolean().optional().describe('Have a model judge failures that no rule matches.'),
      })
      .optional()
      .meta(
        about('How the outcome of every step is judged.', [
          "With `llm: true`, the config's [`judge`](config.md#judge) says which model is asked.",
        ]),
      ),
    budget: field.budgetSchema
      .optional()
      .meta(
        about('What the run may spend.', [
          'A run that has spent its `duration`, `tokens` or `cost_usd` ends early as `budget_exceeded`, and skips even its `run_if: always` steps. Calls in flight finish first, so a run can overshoot.',
          "`duration` counts from the start, through pauses and waits for timers, locks and people. The time between a run's end and its resume does not count.",
          '`tokens` and `cost_usd` count what models and tools report. A model with no `price` costs nothing.',
          '`replans` counts the revisions that answer a failure, whoever wrote them. Once it is spent, the next replan stops the run.',
          'Where the [policy](config.md#policy) has a lower ceiling, that holds.',
        ]),
      ),
    planner: z
      .literal('external')
      .optional()
      .meta(
        about('Leave replanning to whoever started the run.', [
          "A `replan` request then opens at once, and a revision answers it. Without this field, the config's [planner](config.md#planner) is asked.",
        ]),
      ),
    rolling: z
      .strictObject({
        window: field.count.optional().describe('Most steps added in a round. Default: 3.'),
        max_rounds: field.count.optional().describe('Most rounds. Default: 20.'),
        approval: z.boolean().optional().describe('Ask before running any steps that the planner adds.'),
      })
      .optional()
      .meta(
        about('When steps run out, the planner adds more or says that the goal is met.', [
          'It needs a `goal`. `rolling: {}` takes the defaults.',
          'A round adds at least one step with a new id, drops none, and spends no replan.',
          "The planner's answer `{done: true, output}` ends the run. That `output` may hold expressions.",
          'After `max_rounds` the run fails as `limit`: raise the number and resume.',
        ]),
      ),
    metadata: field.metadata,
  })
  .check(planRules);

export type Plan = z.infer<typeof planSchema>;

/** The fields that a sub-plan may not set. */
export const runSettings = Object.keys(planSchema.shape).filter(
  (name) => name !== 'steps' && !(name in field.subPlanFields.shape),
);
