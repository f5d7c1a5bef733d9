/** The tools for writing a plan. None needs Temporal. */
import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { expressionGuide } from '../expression/guide.js';
import { tools } from '../operations/authoring.js';
import { inputs } from '../operations/fields.js';
import { planJsonSchema } from '../plan/index.js';
import { offset, plan } from './arguments.js';
import { askCatalog } from './catalog-process.js';
import { reply } from './reply.js';

const annotations = { readOnlyHint: true };

export function addAuthoringTools(server: McpServer): void {
  server.registerTool(
    'list_tools',
    {
      description:
        "Start here. Lists the tools that a plan's steps may call, with each one's effect, input and output schemas, " +
        '`gates` (a person must approve the call) and `literal` arguments (no expressions). ' +
        'Also names the models and the stored sub-plans. While `next_offset` is not null there are more.',
      inputSchema: tools.input.extend({ offset }),
      annotations,
    },
    (args, { mcpReq }) => askCatalog({ kind: 'list', ...args }, mcpReq.signal),
  );

  server.registerTool(
    'get_plan_schema',
    {
      description:
        'Gives the JSON Schema of a plan, with every field explained, and a guide to expressions. Read them before your first plan.',
      inputSchema: z.strictObject({}),
      annotations,
    },
    () => reply({ schema: planJsonSchema(), expressions: expressionGuide }),
  );

  server.registerTool(
    'validate_plan',
    {
      description:
        'Checks a new plan against the tools, and runs nothing. Gives `valid` and `diagnostics`, each with a path ' +
        'and often a hint. A revision may read steps that it does not list, so leave that check to revise_plan.',
      inputSchema: z.strictObject({ plan, inputs }),
      annotations,
    },
    (args, { mcpReq }) => askCatalog({ kind: 'validate', ...args }, mcpReq.signal),
  );
}
