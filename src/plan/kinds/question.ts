/** What `llm` and `agent` have in common: the question that a model is asked. */
import { z } from 'zod';
import { checkModel, checkSchema, isAllowed } from '../check/catalog.js';
import { templatesIn } from '../check/expression-field.js';
import { shapeOf, textShape } from '../check/shape.js';
import { asCheck } from '../field-rule.js';
import { each, fields, lowerCase, type Rewrite } from '../rewrite.js';
import * as field from '../schema-fields.js';
import type { Kind } from './kind.js';

const message = z.strictObject({
  role: z.enum(['user', 'assistant', 'system']).describe('Who said it.'),
  content: z.string().describe('What was said.'),
});
const file = z.union([
  field.name,
  z.strictObject({
    data: field.name.describe('The bytes, as base64.'),
    media_type: field.name.describe('Such as image/png or application/pdf.'),
  }),
]);
const wholeExpression = z.string().regex(/^\s*\$\{\{[^]*\}\}\s*$/, 'must be a list, or one expression that gives one');

export const questionFields = {
  prompt: field.name.optional().describe('The prompt. May hold expressions.'),
  messages: z
    .union([z.array(message).min(1), wholeExpression])
    .optional()
    .describe('In place of `prompt`: a conversation so far. May hold expressions.'),
  system: z.string().optional().describe('The system prompt. May hold expressions.'),
  files: z
    .union([z.array(file), field.name])
    .optional()
    .describe('Images and PDFs: workspace paths, or base64 with its type. May hold expressions.'),
  model: field.name.optional().describe('A model named in the config.'),
  temperature: z.number().min(0).max(2).optional().describe("Default: the provider's."),
  schema: field.jsonObject.optional().describe('A JSON Schema. With it, the output is the checked JSON value.'),
};

export type Question = z.infer<z.ZodObject<typeof questionFields>>;

export const questionRules = asCheck(({ prompt, messages }, refuse, misspelt) => {
  if (prompt !== undefined && messages !== undefined)
    refuse('messages', 'A model takes "prompt" or "messages", and not both.', 'Make the prompt the last message.');
  else if (prompt === undefined && messages === undefined && !misspelt)
    refuse(null, 'The field "prompt" is missing.', 'Give a model "prompt" or "messages".');
});

export const questionSpellings: Record<string, Rewrite> = { messages: each(fields({ role: lowerCase })) };

type Asking = Pick<Kind<Question, never>, 'argsTool' | 'expressions' | 'check' | 'output'>;

export function asking(name: string): Asking {
  return {
    argsTool: () => undefined,
    *expressions(value, path, names) {
      for (const key of ['prompt', 'messages', 'system', 'files'] as const)
        yield* templatesIn(value[key], [...path, key], names);
    },
    check(value, step, catalog, findings) {
      const path = [...step.path, name];
      checkSchema(value.schema, [...path, 'schema'], findings);
      if (isAllowed('llm', path, catalog, findings)) checkModel(value.model, path, catalog, findings);
    },
    output: (value) => (value.schema ? shapeOf(value.schema) : textShape),
  };
}
