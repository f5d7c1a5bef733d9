import { templatesIn } from '../check/expression-field.js';
import { anything } from '../check/shape.js';
import * as field from '../schema-fields.js';
import type { Kind } from './kind.js';

/** The duration stays as written, since it may hold an expression. */
export const wait: Kind<string | number, { kind: 'wait'; duration: string | number }> = {
  description: 'Action: sleep for this duration.',
  details: ['**Output:** `null`. The duration may be an expression, and the wait needs no worker.'],
  schema: field.durationOrExpression,
  spellings: null,
  refuses: ['args', 'until', 'batch'],
  ignores: {
    retry: 'A wait makes no attempts. Remove it.',
    timeout: 'A wait lasts for its own duration. Remove it.',
    expect: 'A wait has no output. Remove it.',
    judge: 'A wait is not judged. Remove it.',
    'undo.also_failed': 'A wait cannot fail part-way. Remove it.',
  },

  tools: () => [],
  argsTool: () => undefined,
  expressions: (duration, path, names) => templatesIn(duration, path, names),
  check: () => undefined,
  output: () => anything,

  compile: (duration) => ({ kind: 'wait', duration }),
  explain: ({ duration }) => ({
    label: `wait ${duration}${typeof duration === 'number' ? 's' : ''}`,
    callee: null,
    tools: [],
    takesSlot: false,
    mayCost: false,
    openEnded: false,
    duration,
  }),
};
