/** Fields that several operations take. Data is checked in place, since zod's copy would lose a `__proto__` key. */
import { z } from 'zod';
import type { PlanSource } from '../client/plan-source.js';
import { spellingSchema } from '../plan/numbers.js';
import { type Decision, isJsonObject, type Labels } from '../protocol.js';

export const runId = z.string().describe("The run's id.");
export const reason = z.string().optional().describe("Why. It is kept in the run's record.");
export const token = z.string().optional().describe('A message that is sent twice with one token counts once.');

export const inputs = z
  .unknown()
  .refine(isJsonObject, 'The inputs must be an object.')
  .meta({ type: 'object', description: 'Values for the inputs that the plan declares.' })
  .optional();

export const labels = z
  .unknown()
  .refine(
    (value): value is Labels => isJsonObject(value) && Object.values(value).every((each) => typeof each === 'string'),
    'Labels are an object whose values are text.',
  )
  .meta({ type: 'object', additionalProperties: { type: 'string' }, description: 'Text to find a run by.' })
  .optional();

export const spelling = spellingSchema
  .optional()
  .describe(
    'For a plan or inputs that were read from text: unquoted numbers as written, and the inputs that are text.',
  );

/** Its faults are left to the plan's checks, which give diagnostics. */
export const plan = z
  .unknown()
  .refine(
    (value): value is PlanSource => typeof value === 'string' || (typeof value === 'object' && value !== null),
    'Give a plan, or the name of one.',
  )
  .meta({
    anyOf: [{ type: 'object' }, { type: 'string' }, { type: 'array', items: {} }],
    description: "A plan in any format, or the name of one in the worker's `plans` folder.",
  });

const decisionFields = z.object({
  request_id: z.string().describe('The request that is answered.'),
  step_id: z.string().describe("In its place: a step's id, for whichever request that step has open."),
  decision: z
    .enum(['approve', 'modify', 'reject', 'abort', 'complete', 'fail', 'retry', 'replan'])
    .describe('The answer.'),
  args: z.looseObject({}).describe("For `modify`: merged over the call's arguments."),
  prompt: z.string().describe("For `modify`: replaces a model step's prompt."),
  output: z.unknown().describe("For `complete`: the step's output."),
  reason,
  token,
} satisfies Record<Exclude<keyof Decision, 'by'>, z.ZodType>);

/** Any object passes: a malformed decision has to reach the run, which records it as refused. */
export const decision = z
  .unknown()
  .refine((value): value is Decision => isJsonObject(value), 'A decision is a JSON object.')
  .meta({
    type: 'object',
    description: 'Like {"request_id": "write@1", "decision": "approve"}.',
    required: ['decision'],
    properties: z.toJSONSchema(decisionFields).properties,
  });
