// Compiled by types.test.ts, and never run. Each line that must be refused stands under a comment with its message.
import { z } from 'zod';
import { definePlan } from '../../src/library/define-plan.js';
import type { Plan } from '../../src/plan/schema.js';
import { defineTool, type Tool } from '../../src/tools/tool.js';

const order = z.object({
  order: z.string(),
  cents: z.number().default(0),
  day: z
    .string()
    .transform((text) => new Date(text))
    .optional(),
  lines: z.array(z.object({ count: z.number(), size: z.enum(['s', 'm']) })).optional(),
});
const refund = defineTool({
  name: 'shop.refund',
  input: order,
  run: ({ cents, day }) => cents + (day?.getTime() ?? 0),
});
const ping = defineTool({ name: 'shop.ping', run: () => null });
const tools = [
  refund,
  ping,
  defineTool({ name: 'shop.pong', run: () => null }),
  defineTool({ name: 'shop.charge', input: order, run: () => null }),
  defineTool({ name: 'git.tag', input: z.object({ own: z.boolean() }), run: () => null }),
  defineTool({
    name: 'shop.notify',
    input: {
      type: 'object',
      properties: {
        to: { type: 'string' },
        by: { enum: ['mail', 'sms'] },
        ids: { type: 'array', items: { type: 'integer' } },
      },
      required: ['to'],
      additionalProperties: false,
    },
    run: (args) => args.to,
  }),
  defineTool({ name: 'shop.open', input: { type: 'object', properties: { n: { type: 'number' } } }, run: () => null }),
];
const checked = definePlan<typeof tools>();

const shared = {
  id: 'shared',
  tool: 'shop.notify',
  args: { to: 'ops', ids: [1] },
  retry: { on: ['timeout'] },
} as const;
export const good: Plan = checked({
  inputs: { order: null },
  steps: [
    { id: 'a', tool: 'shop.refund', args: { order: 'A', day: '2026-01-01' }, needs: 'shared', approval: true },
    { id: 'b', tool: 'shop.charge', args: { order: 'A', cents: '${{ 1 }}', lines: '${{ inputs.lines }}' } },
    { id: 'c', tool: 'shop.refund', args: { order: 'A', lines: [{ count: '${{ 1 }}', size: '${{ item }}' }] } },
    { id: 'd', tool: 'git.log', needs: ['a', 'b', 7], undo: { tool: 'shop.pong', also_failed: true } },
    { id: 'e', tool: 'git.tag', args: { own: true }, expect: z.object({ ok: z.boolean() }) },
    { id: 'f', tool: 'shop.open', args: { n: 1, other: [true] }, for_each: [1, { a: [2] }] },
    { id: 'g', agent: { prompt: 'Help', tools: ['shop.ping', 'git.*'], schema: z.string() } },
    {
      id: 'h',
      plan: {
        steps: [
          { id: 'x', wait: '1s' },
          { id: 'y', task: 'Look', needs: 'x' },
        ],
      },
      args: { n: 1 },
    },
    { id: 'i', plan: 'named' },
    { id: 'j', code: { language: 'python', source: 'result = 1' } },
    { id: 7, llm: { prompt: 'Hello' }, needs: '7' },
    shared,
  ],
  output: { all: ['${{ steps.a.output }}'] },
});
checked({
  steps: [
    ...['eu', 'us'].map((region) => ({ id: `ping-${region}`, tool: 'shop.ping' }) as const),
    { id: 'last', receive: 'done', needs: ['ping-eu'] },
  ],
});
checked({ goal: 'Tidy up', rolling: {} });
definePlan<typeof tools | `tracker.${string}`>({ steps: [{ id: 'a', tool: 'tracker.find', args: { q: 1 } }] });
definePlan<Tool[]>({ steps: [{ id: 'a', tool: 'any', args: { q: 1 } }] });
definePlan({ steps: [{ id: 'a', tool: 'any', args: { q: 1 } }] });
export const renamed = [{ ...ping, name: 'other' }];
definePlan<typeof renamed>({ steps: [{ id: 'a', tool: 'other' }] });

definePlan<typeof tools>({
  steps: [
    { id: 'a', tool: 'shop.refund', args: { order: 'A', cents: '${{ 1 }}' }, needs: 'not checked in this form' },
    // refused: Did you mean '"shop.refund"'?
    { id: 'b', tool: 'shop.refnd', args: { order: 'A' } },
    // refused: Type 'number' is not assignable to type 'string'
    { id: 'c', tool: 'shop.refund', args: { order: 17 } },
    // refused: Did you mean to write 'cents'?
    { id: 'd', tool: 'shop.refund', args: { order: 'A', cent: 1 } },
    // refused: Property 'args' is missing
    { id: 'e', tool: 'shop.refund' },
    // refused: "${{ 1 }} cents"
    { id: 'f', tool: 'shop.refund', args: { order: 'A', cents: '${{ 1 }} cents' } },
    // refused: "fax"
    { id: 'g', tool: 'shop.notify', args: { to: 'ops', by: 'fax' } },
    // refused: Property 'to' is missing
    { id: 'h', tool: 'shop.notify', args: {} },
    // refused: is not assignable
    { id: 'i', tool: 'shop.ping', args: { n: 1 } },
    // refused: Did you mean to write 'path'?
    { id: 'j', tool: 'filesystem.read_file', args: { pathh: 'a' } },
    // refused: OnlyOneActionForEachStep
    { id: 'k', tool: 'shop.ping', wait: '1s' },
    // refused: StepWithOneAction
    { id: 'l', task: 'Look', wait: '1s' },
    // refused: StepWithOneAction
    { id: 'm' },
    // refused: "shop.pign"
    { id: 'n', wait: 1, undo: { tool: 'shop.pign' } },
    // refused: Type 'number' is not assignable to type 'string'
    { id: 'o', wait: 1, undo: { tool: 'shop.refund', args: { order: 17 } } },
    // refused: "shop.pign"
    { id: 'p', agent: { prompt: 'Help', tools: ['shop.pign'] } },
    // refused: "shop.pign"
    { id: 'q', plan: { steps: [{ id: 'x', tool: 'shop.pign' }] } },
    // refused: Did you mean to write 'approval'?
    { id: 'r', wait: 1, aproval: true },
  ],
});

checked({
  steps: [
    { id: 'first', wait: 1 },
    // refused: Did you mean '"first"'?
    { id: 'a', tool: 'shop.ping', needs: ['frist'] },
    // refused: "nobody"
    { id: 'b', wait: 1, needs: 'nobody' },
    // refused: "first"
    { id: 'c', plan: { steps: [{ id: 'x', wait: 1, needs: ['first'] }] } },
    // refused: Did you mean '"shop.refund"'?
    { id: 'd', tool: 'shop.refnd', args: { order: 'A' } },
    // refused: Did you mean to write 'cents'?
    { id: 'e', tool: 'shop.refund', args: { order: 'A', cent: 1 } },
    // refused: OnlyOneActionForEachStep
    { id: 'f', tool: 'shop.ping', wait: '1s' },
    // refused: StepWithOneAction
    { id: 'g' },
  ],
});
// refused: "nobody"
definePlan({ steps: [{ id: 'a', tool: 'any', needs: ['nobody'] }] });

// What programs written against 0.1.0 may do.
export const annotated: Tool<z.output<typeof order>> = refund;
export const explicit: Tool[] = [
  defineTool<typeof order>({ name: 'a', input: order, run: ({ cents }) => cents }),
  ...tools,
];
export const grown = [ping];
grown.push(defineTool({ name: 'later', input: z.object({ n: z.number() }), run: ({ n }) => n }), annotated);
export const alike = [refund];
alike.push(defineTool({ name: 'other', input: order.strict(), run: () => null }), ping);
ping.name = 'changed';
export const wrap = <Input extends z.ZodType>(name: string, input: Input, run: (args: unknown) => unknown): Tool =>
  defineTool({ name, input, run });
