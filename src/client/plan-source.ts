import { createHash } from 'node:crypto';
import type { Plan } from '../plan/index.js';
import { canonicalJson, type JsonObject } from '../protocol.js';

/** A plan in any format, or the name of one in the worker's `plans` folder. */
export type PlanSource = Plan | JsonObject | string[] | string;

/** Equal for two clients that send the same plan in the same way. */
export function digestOf(submission: object): string {
  return createHash('sha256').update(canonicalJson(submission)).digest('hex');
}
