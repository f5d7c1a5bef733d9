import { defineTool } from 'durable-plan';
import { z } from 'zod';

export default [
  defineTool({
    name: 'maths.double',
    description: 'Double a number',
    input: z.object({ n: z.number() }),
    effect: 'read',
    run: ({ n }) => n * 2,
  }),
];
