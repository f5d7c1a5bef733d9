/** Arguments that several tools take. Data is checked in place, since zod's copy would lose a `__proto__` key. */
import { z } from 'zod';
import { limits } from '../limits.js';
import type { Json, JsonObject } from '../protocol.js';

export type GivenPlan = JsonObject | Json[] | string;

function isGivenPlan(value: unknown): value is GivenPlan {
  return typeof value === 'string' || (typeof value === 'object' && value !== null);
}

export const plan = z
  .unknown()
  .refine(isGivenPlan, 'Give the plan as an object, or as its text.')
  .meta({
    anyOf: [{ type: 'object' }, { type: 'string' }, { type: 'array', items: {} }],
    description: 'The plan itself: an object, or its text as JSON, YAML or a numbered list. Never a path.',
  });

/** Arguments arrive as JSON, so any that is present is JSON. */
export const json = z.unknown().refine((value): value is Json => value !== undefined);

export const runId = z.string().describe('From start_plan or list_runs.');
export const offset = z.int().min(0).default(0).describe('Where to go on: `next_offset` of the last reply.');

export const waiting = {
  wait: z
    .boolean()
    .default(false)
    .describe('Reply once the run is blocked or has ended, or when `wait_seconds` have passed.'),
  wait_seconds: z
    .number()
    .positive()
    .max(limits.agent.waitSeconds)
    .default(limits.agent.waitSeconds)
    .describe('The longest wait.'),
};
