import { z } from 'zod';
import { fields } from '../rewrite.js';
import type { Kind } from './kind.js';
import { asking, type Question, questionFields, questionRules, questionSpellings } from './question.js';

export const llm: Kind<Question, Question & { kind: 'llm' }> = {
  description: 'Action: call a model.',
  details: [
    "**Output:** the reply's text, or with `schema` a JSON value that meets it. [Models](../guides/models.md) has the set-up.",
    'It needs `prompt` or `messages`. Without `model` it uses the one named `default`.',
    'A prompt is never cut, and an empty one is refused. The schema is added to its end. A retry with feedback shows the model its last answer, and then the feedback.',
    "System messages are moved to the start, after `system`. The last of the others must be the user's.",
    '`files` go with that last message: up to 100 PNG, JPEG, GIF, WebP or PDF files, of 20 MiB in all. A URL is never fetched. A path follows the rules of `filesystem.read_file`, and is refused if the policy denies that tool, but a gate on that tool does not apply.',
    "A model that takes no `temperature` is sent none, and the step's log warns of that.",
  ],
  schema: z.strictObject(questionFields).check(questionRules),
  spellings: () => fields(questionSpellings),
  refuses: ['args'],
  ignores: {},

  ...asking('llm'),
  tools: () => [],

  compile: (value) => ({ kind: 'llm', ...value }),
  explain: ({ files }) => ({
    label: 'llm',
    callee: 'llm',
    tools: [],
    model: 'llm',
    readsOutside: files !== undefined,
    takesSlot: true,
    mayCost: true,
    openEnded: false,
  }),
};
