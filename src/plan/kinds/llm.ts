import { z } from 'zod';
import { fields } from '../rewrite.js';
import type { Kind } from './kind.js';
import { asking, type Question, questionFields, questionRules, questionSpellings } from './question.js';

export const llm: Kind<Question, Question & { kind: 'llm' }> = {
  description: 'Action: call a model.',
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
