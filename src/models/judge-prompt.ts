/** What the judge's model is asked, and how its answer is read. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { cutToFit } from '../protocol/safe-text.js';
import type { Json, JsonObject, JudgeQuestion, Judgment } from '../protocol.js';
import { asData, fillPrompt, type Prompt } from './prompt.js';

const actions = ['accept', 'retry', 'replan', 'escalate', 'fail'] as const;

/** It is looser than the prompt, so that a judgment in capitals or without its feedback still counts. */
export const judgmentSchema: JsonObject = {
  type: 'object',
  properties: {
    reasoning: { type: 'string' },
    action: { type: 'string', description: `One of: ${actions.join(', ')}` },
    confidence: { type: 'number', description: 'From 0 to 1' },
    feedback: { type: ['string', 'null'] },
  },
  required: ['action', 'confidence'],
};

const remark = z.string().transform((text) => cutToFit(text.trim(), limits.errorMessageCharacters));

const answer = z.object({
  action: z.string().trim().toLowerCase().pipe(z.enum(actions)),
  confidence: z.number(),
  reasoning: remark.optional(),
  feedback: remark.nullish(),
});

export function judgePrompt({ step, goal, criteria, output, error }: JudgeQuestion): Prompt {
  const { judgedCharacters, detailCharacters } = limits.models;
  const file = step === null ? 'judge-goal' : error === null ? 'judge-success' : 'judge-failure';
  return {
    system: fillPrompt('judge'),
    prompt: fillPrompt(file, {
      goal: goal === null ? 'None is stated.' : cutToFit(JSON.stringify(goal), detailCharacters),
      criteria: criteria ?? 'None are stated.',
      step: asData(step, detailCharacters),
      attempts: String(step?.attempts),
      max_attempts: String(step?.max_retries),
      output: asData(output, judgedCharacters),
      error: asData(error && { ...error }, detailCharacters),
    }),
  };
}

/** Null if the answer is no judgment. */
export function readJudgment(value: Json): Judgment | null {
  const { data } = answer.safeParse(value);
  if (!data) return null;
  const { action, confidence, reasoning, feedback } = data;
  return {
    action,
    reasoning: reasoning || 'The judge gave no reason.',
    feedback: feedback || null,
    rule_matched: null,
    confidence,
    llm_used: true,
  };
}
