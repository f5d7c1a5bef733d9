import { z } from 'zod';
import { isAllowed } from '../check/catalog.js';
import { anything } from '../check/shape.js';
import { fields, lowerCase } from '../rewrite.js';
import * as field from '../schema-fields.js';
import type { Kind } from './kind.js';

const schema = z.strictObject({
  language: z.enum(['python', 'javascript']).describe('The language of the source.'),
  source: field.name.describe('Sees each argument as a variable and sets `result`. Never expanded.'),
});

type CodeAction = { kind: 'code'; language: 'python' | 'javascript'; source: string };

export const code: Kind<z.infer<typeof schema>, CodeAction> = {
  description: 'Action: run sandboxed code.',
  details: [
    "**Output:** the variable `result`, or `null` if it is unset. What the code prints goes to the step's logs, up to 200 prints or 65,536 characters an attempt.",
    'Code has no files, network or environment, so its effect is `read`. The policy names these steps `code`.',
    '**JavaScript** runs in QuickJS, compiled to WebAssembly. It has the standard built-ins, and no `import`, `require`, `fetch`, timers, `Intl`, `URL` or `Buffer`. Set `result` with `const`, `let`, `var` or a bare assignment. A promise is awaited, and `await` works outside a function.',
    '**Python** runs in Monty 0.0.18. It has functions, lambdas, comprehensions, exceptions, f-strings, and parts of `json`, `math`, `re`, `datetime`, `typing`, `sys` and `asyncio`. It lacks `class`, `match`, `yield`, `del`, `str.format`, `%` formatting, every other module and package, and a clock: `datetime.now()` fails.',
    '**Values** go in and out as JSON, and `__proto__` is a key like any other. `2.0` comes out as `2`, and a whole number under 10²¹ reaches Python as an `int`.',
    'From Python, tuples become lists and numeric keys become text. Sets, bytes, dates, functions, `nan` and an `int` that a double would round, such as `2**53 + 1`, are `invalid_output`.',
    'From JavaScript, a `Date` becomes text and an `undefined` property is left out. `Map`, `Set`, `BigInt`, functions, `NaN`, `Infinity`, an invalid `Date` and an object with only private fields are `invalid_output`.',
    'An exception is `code_error`. A name in `args` that cannot be a variable, such as `my-name`, is `invalid_args`. Over 256 MiB of heap, or a result over 16 MiB, is `limit`.',
    '**Isolation.** Each attempt starts a Node process with an empty environment. It is killed at 448 MiB, at the timeout, on an abort, and when the worker dies. A worker runs 16 at once, and the wait for a place counts towards `timeout`.',
    "The interpreters are the boundary: the process runs as the worker's user, with no sandbox of the operating system.",
  ],
  schema,
  spellings: () => fields({ language: lowerCase }),
  refuses: [],
  ignores: {},

  tools: () => [],
  argsTool: () => undefined,
  expressions: () => [],
  check(_value, { path }, catalog, findings) {
    isAllowed('code', [...path, 'code'], catalog, findings);
  },
  output: () => anything,

  compile: (value) => ({ kind: 'code', ...value }),
  explain: ({ language }) => ({
    label: `code (${language})`,
    callee: 'code',
    tools: [],
    takesSlot: true,
    mayCost: true,
    openEnded: false,
  }),
};
