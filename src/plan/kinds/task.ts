import { templatesIn } from '../check/expression-field.js';
import { anything } from '../check/shape.js';
import * as field from '../schema-fields.js';
import type { Kind } from './kind.js';

const noPause = 'A task that a judge sends back is asked again at once. Keep only "attempts".';

export const task: Kind<string, { kind: 'task'; text: string }> = {
  description: 'Action: wait for a person or an agent to do this and hand in a result.',
  details: [
    '**Output:** what is handed in with [`dplan resolve`](commands.md#resolve), if it meets `expect`. `--accept` hands in `null`, and `--fail` fails the step with the reason as its error.',
    'It waits for ever, unless the step has a `timeout`.',
  ],
  schema: field.name,
  spellings: null,
  refuses: ['until', 'batch'],
  ignores: {
    'retry.delay': noPause,
    'retry.backoff': noPause,
    'retry.max_delay': noPause,
    'retry.on': 'No error repeats a task by itself. Use a judge\'s rule with "action: retry".',
  },

  tools: () => [],
  argsTool: () => undefined,
  expressions: (text, path, names) => templatesIn(text, path, names),
  check: () => undefined,
  output: () => anything,

  compile: (text) => ({ kind: 'task', text }),
  explain: () => ({
    label: 'task',
    callee: null,
    tools: [],
    readsOutside: true,
    takesSlot: false,
    mayCost: true,
    openEnded: false,
  }),
};
