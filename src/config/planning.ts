/** The `planner` and `judge` sections. */
import { z } from 'zod';
import { analyseExpression, parseDuration } from '../expression/index.js';
import { ruleNames } from '../plan/check/sites.js';
import { rulesOf } from '../plan/compile.js';
import { count, positiveDuration, ruleSchema } from '../plan/schema-fields.js';
import type { Rule } from '../protocol.js';
import { checkReads, referencesIn, text } from './fields.js';

export interface PlannerConfig {
  tool: string;
  /** Like `maxTokens`, it bounds one planning with all its repairs. */
  timeoutMs: number;
  maxTokens: number;
}

export interface JudgeConfig {
  rules: Rule[];
  minConfidence: number;
}

function noModel(hint: string): z.ZodOptional<z.ZodUnknown> {
  return z
    .unknown()
    .refine(() => false, { error: 'Models are not supported yet.', params: { hint } })
    .optional();
}

export const plannerSchema = z
  .strictObject({
    model: noModel('Name a tool that writes plans, as in planner: { tool: my.planner }.'),
    tool: text,
    timeout: positiveDuration.default('5m'),
    max_tokens: count.default(50_000),
  })
  .transform(({ tool, timeout, max_tokens }): PlannerConfig => ({
    tool,
    timeoutMs: parseDuration(timeout) ?? 0,
    maxTokens: max_tokens,
  }));

const rule = ruleSchema.superRefine(({ when, feedback = '' }, ctx) => {
  checkReads(ruleNames, () => analyseExpression(String(when)).references, ['when'], ctx);
  checkReads(ruleNames, () => referencesIn(feedback), ['feedback'], ctx);
});

export const judgeSchema = z
  .strictObject({
    model: noModel('Remove it, and judge with "rules".'),
    rules: z.array(rule).default([]),
    min_confidence: z.number().min(0).max(1).default(0.7),
  })
  .transform(({ rules, min_confidence }): JudgeConfig => ({
    rules: rulesOf({ rules }),
    minConfidence: min_confidence,
  }));
