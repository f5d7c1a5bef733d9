/** The `planner` and `judge` sections. */
import { z } from 'zod';
import { analyseExpression, parseDuration } from '../expression/index.js';
import { ruleNames } from '../plan/check/expressions.js';
import { rulesOf } from '../plan/compile.js';
import { count, positiveDuration, ruleSchema } from '../plan/schema-fields.js';
import type { Rule } from '../protocol.js';
import { checkReads, inAnyCase, oneOrMore, referencesIn, text } from './fields.js';
import { glob } from './policy.js';

export type PlannerConfig = ({ tool: string; model?: undefined } | { model: string; tool?: undefined }) & {
  /** Like `maxTokens`, it bounds one planning with all its repairs. */
  timeoutMs: number;
  maxTokens: number;
  instructions?: string;
  /** Globs. Without them it is offered every tool that the policy allows. */
  tools?: string[];
};

export interface JudgeConfig {
  /** Unless it is set, the default model judges, if there is one. */
  model?: string;
  rules: Rule[];
  minConfidence: number;
}

export const plannerSchema = z
  .strictObject({
    model: text.optional(),
    tool: text.optional(),
    instructions: text.optional(),
    tools: oneOrMore(glob).optional(),
    timeout: positiveDuration.default('5m'),
    max_tokens: count.default(50_000),
  })
  .transform(({ model, tool, timeout, max_tokens, ...guidance }, ctx): PlannerConfig => {
    const bounds = { timeoutMs: parseDuration(timeout) ?? 0, maxTokens: max_tokens };
    if (model !== undefined && tool === undefined) return { model, ...bounds, ...guidance };
    if (tool !== undefined && model === undefined) return { tool, ...bounds, ...guidance };
    const hint = 'Write planner: { model: default }, or planner: { tool: my.planner }.';
    ctx.addIssue({ code: 'custom', message: 'A planner has either a "model" or a "tool".', params: { hint } });
    return z.NEVER;
  });

const rule = ruleSchema
  .extend({ action: inAnyCase(ruleSchema.shape.action) })
  .superRefine(({ when, feedback = '' }, ctx) => {
    checkReads(ruleNames, () => analyseExpression(String(when)).references, ['when'], ctx);
    checkReads(ruleNames, () => referencesIn(feedback), ['feedback'], ctx);
  });

export const judgeSchema = z
  .strictObject({
    model: text.optional(),
    rules: z.array(rule).default([]),
    min_confidence: z.number().min(0).max(1).default(0.7),
  })
  .transform(({ model, rules, min_confidence }): JudgeConfig => ({
    ...(model !== undefined && { model }),
    rules: rulesOf({ rules }),
    minConfidence: min_confidence,
  }));
