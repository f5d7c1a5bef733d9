import { effectWith } from '../../protocol.js';
import { checkArgs, findTool, usableTool } from '../check/catalog.js';
import { shapeOf } from '../check/shape.js';
import * as field from '../schema-fields.js';
import { quote } from '../wording.js';
import type { Kind } from './kind.js';

export const tool: Kind<string, { kind: 'tool'; tool: string }> = {
  description: 'Action: call this tool with `args`.',
  details: ["**Output:** the tool's. See [the built-in tools](tools.md), or [write your own](../guides/tools.md)."],
  schema: field.name,
  spellings: null,
  refuses: [],
  ignores: {},

  tools: (name) => [name],
  argsTool: (name) => name,
  expressions: () => [],
  check(name, { fields: step, path, damaged }, catalog, findings) {
    const found = findTool(name, [...path, 'tool'], catalog, findings);
    if (!found) return;
    if (step.args || !damaged) checkArgs(found, step.args ?? {}, [...path, 'args'], catalog, findings);
    if (damaged) return;
    const effect = step.effect ?? effectWith(found, step.args);
    const refuse = (key: string, rule: string): void => {
      findings.add('schema', [...path, key], `"${key}" ${rule}, and the effect of ${quote(found.name)} is ${effect}.`);
    };
    if (step.until && effect !== 'read') refuse('until', 'needs a read');
    if (step.batch && effect === 'write') refuse('batch', 'is not for writes');
  },
  output: (name, catalog) => shapeOf(usableTool(name, catalog)?.outputSchema),

  compile: (name) => ({ kind: 'tool', tool: name }),
  explain: ({ tool: name }) => ({
    label: name,
    callee: name,
    tools: [name],
    takesSlot: true,
    mayCost: true,
    openEnded: false,
  }),
};
