import { z } from 'zod';
import { hasExpression } from '../../expression/index.js';
import { eventNameProblem } from '../../protocol.js';
import { templatesIn } from '../check/expression-field.js';
import { anything } from '../check/shape.js';
import { defined, ifGiven, milliseconds } from '../compile-fields.js';
import { fields, numberAsText } from '../rewrite.js';
import * as field from '../schema-fields.js';
import type { Kind } from './kind.js';

const schema = z.union([
  field.name,
  z.strictObject({
    event: field.name.describe('Names the event. May hold expressions.'),
    timeout: field.positiveDuration.optional().describe('How long to wait. Default: without end.'),
  }),
]);

type Receive = z.infer<typeof schema>;

const noPause = 'A step that a judge sends back waits for the next event at once. Keep only "attempts".';

function inFull(value: Receive): Exclude<Receive, string> {
  return typeof value === 'string' ? { event: value } : value;
}

export const receive: Kind<Receive, { kind: 'receive'; event: string; timeoutMs?: number }> = {
  description: 'Action: wait for an event that somebody sends to the run. Its data is the output.',
  schema,
  spellings: () => (value, path, faults) => fields({ event: numberAsText })(numberAsText(value), path, faults),
  refuses: ['args', 'until', 'batch'],
  ignores: {
    'retry.delay': noPause,
    'retry.backoff': noPause,
    'retry.max_delay': noPause,
    'retry.on': 'No error repeats this wait by itself. Use a judge\'s rule with "action: retry".',
  },
  tools: () => [],
  argsTool: () => undefined,
  expressions: (value, path, names) => templatesIn(value, path, names),
  check(value, { path, fields: step }, _, findings) {
    const { event, timeout } = inFull(value);
    const problem = hasExpression(event) ? undefined : eventNameProblem(event);
    if (problem) findings.add('limit', [...path, 'receive'], problem);
    if (timeout !== undefined && step.timeout !== undefined)
      findings.add('schema', [...path, 'timeout'], '"timeout" is set twice, here and in "receive".', 'Keep one.');
  },
  output: () => anything,
  compile(value) {
    const { event, timeout } = inFull(value);
    return defined({ kind: 'receive', event, timeoutMs: ifGiven(timeout, milliseconds) });
  },
  explain: ({ event }) => ({
    label: `receive ${event}`,
    callee: null,
    tools: [],
    readsOutside: true,
    takesSlot: false,
    mayCost: false,
    openEnded: false,
  }),
};
