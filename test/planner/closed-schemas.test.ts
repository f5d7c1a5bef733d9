import { expect, test } from 'vitest';
import { z } from 'zod';
import { callPlanner } from '../../src/calls/planner.js';
import { emptyContext } from '../../src/protocol.js';
import { resourcesWith } from '../activities/resources.js';

const step = z.strictObject({ id: z.string() });
const list = { type: 'array', items: { $ref: '#/$defs/Step' } };

test.each([
  ['in a list', z.object({ failed_steps: z.array(step) })],
  ['in a list that may be null', z.object({ failed_steps: z.array(step).nullable() })],
  ['behind a reference', { type: 'object', properties: { failed_steps: list }, $defs: { Step: z.toJSONSchema(step) } }],
])('a planner tool is given only the fields that it declares %s', async (_, input) => {
  const tool = { name: 'plan', effect: 'read', input, run: ({ failed_steps }) => failed_steps };
  const { catalog } = await resourcesWith({ planner: { tool: 'plan' } }, [tool]);
  const context = { ...emptyContext('p', 1), failed_steps: [{ id: 'a', tool: 't.read', args: {} }] };
  const options = { signal: new AbortController().signal, log() {}, timeoutMs: 10_000, key: 'k' };
  expect((await callPlanner(catalog, catalog.config.planner, context, options)).answer).toEqual([{ id: 'a' }]);
});
