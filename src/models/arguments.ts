/** The arguments of the action `llm`. Expressions give some of them, so the plan's checks have not seen their shapes. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { isJsonObject, type Json, type JsonObject } from '../protocol.js';
import { fileArgument } from './files.js';

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A prompt that is one expression keeps the type of its value. */
const asText = z.unknown().transform(textOf);

const hasWords = (text: string): boolean => text.trim() !== '';

const message = z.strictObject(
  {
    role: z.enum(['user', 'assistant', 'system'], 'it must be "user", "assistant" or "system"'),
    content: z.string('it must be text. Images and PDFs go in "files"').refine(hasWords, 'it is empty'),
  },
  'it must have "role" and "content", and nothing else',
);

const messages = z
  .array(message, 'it must be a list of {role, content}')
  .refine(
    (all) => all.findLast(({ role }) => role !== 'system')?.role === 'user',
    'it must end with one from the user',
  );

const anyJson = z.custom<Json>();

const agent = z.strictObject({
  after: z.string().nullable(),
  tools: z.array(z.string()),
  plans: z.array(z.strictObject({ name: z.string(), description: z.string().nullable(), inputs: anyJson })),
});

export const modelArguments = z
  .strictObject({
    model: z.string().nullish(),
    system: asText.nullish(),
    prompt: z
      .unknown()
      .refine((prompt): boolean => prompt != null, 'it is null')
      .pipe(asText.refine(hasWords, 'it is empty'))
      .optional(),
    messages: messages.optional(),
    files: z
      .array(fileArgument, 'it must be a list of workspace paths and of {data, media_type}')
      .max(limits.models.files, `it may hold at most ${limits.models.files}`)
      .nullish(),
    temperature: z.number('it must be a number').min(0, 'it must be 0 or more').nullish(),
    schema: z.custom<JsonObject>(isJsonObject).nullish(),
    last_answer: anyJson.optional(),
    /** For a caller that will soon send the same start again. */
    cache: z.boolean().optional(),
    results: z
      .array(z.strictObject({ id: z.string(), content: z.string(), failed: z.boolean().optional() }))
      .optional(),
    agent: agent.optional(),
  })
  .superRefine(({ prompt, messages, agent }, ctx) => {
    if (prompt !== undefined && messages) ctx.addIssue('it takes "prompt" or "messages", and not both');
    if (prompt === undefined && !messages && !agent?.after) ctx.addIssue('it needs "prompt" or "messages"');
  });

export type ModelArguments = z.output<typeof modelArguments>;
