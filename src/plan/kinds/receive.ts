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
  details: [
    "**Output:** the data of an event from [`dplan send`](commands.md#send), from `run.send`, or from Temporal's signal or update `send` with `{event, data, token, by, reason}`. A token counts once, so a sender can safely try again.",
    'An event may come early. The run keeps it, also through a resume, and the receipt has `kept: true`. Events of one name go out in the order they came, each to one step. A run that ends with one left over warns of it.',
    'Data that misses `expect` is refused and recorded, and the step waits on. The sender is told, unless the event was kept and checked only later.',
    'At `timeout` the step fails as `timeout`. An event that was sent in time counts, however late a worker comes back. Give `timeout` here or on the step, and not in both places.',
    'A resume keeps an event that was taken, and warns if what came before it runs again. With [`rerun`](#rerun) the step then waits for a new one.',
    'The wait is a request that needs no person, so `dplan inbox` lists it only with `--events`. `dplan resolve` answers it like a task. `dplan run` waits along with it on a terminal, and exits 3 in a script.',
    'A name has up to 200 characters. A run keeps up to 1,000 untaken events, of 16 MiB in all. It refuses more, and any event once it has ended.',
  ],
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
