import { existsSync, readFileSync } from 'node:fs';
import { buildCatalog } from '../../../dist/catalog/index.js';
import { fieldsOf, typeText } from '../../../dist/cli/views/tools.js';
import { resolveConfig } from '../../../dist/config/index.js';
import { code, table } from '../markdown.mjs';

export const title = 'Built-in tools';
export const source = "the tools' definitions, or the rules.md beside them";

const introduction = `Every project has these tools, and \`dplan tools NAME\` describes one in the terminal. Every write needs
approval, unless the [policy](config.md#policy) trusts it. [Containment](../concepts/containment.md) says what they can
reach, and [Writing tools](../guides/tools.md) how to add your own.`;

/** A family's rules.md has its own rules, then those of each tool under `## NAME`. No model is shown them. */
function rulesOf(family, tools) {
  const file = new URL(`../../../src/tools/${family}/rules.md`, import.meta.url);
  const [shared, ...parts] = (existsSync(file) ? readFileSync(file, 'utf8') : '').split(/^## /m);
  const byTool = new Map(parts.map((part) => part.split(/\n(.*)/s, 2)));
  const stray = [...byTool.keys()].find((name) => !tools.some((tool) => tool.name === name));
  if (stray) throw new Error(`The rules of ${family} name "${stray}", which is not one of its tools.`);
  return { shared, byTool };
}

function argumentRow({ name, schema, required }) {
  const byDefault = schema.default === undefined ? '' : code(JSON.stringify(schema.default));
  return [code(name), code(typeText(schema)), required ? 'required' : byDefault, schema.description ?? ''];
}

function traitsOf({ effect, gatedByDefault, reconciles }) {
  return [
    `Effect: ${code(effect)}.`,
    gatedByDefault && 'Needs approval.',
    reconciles && effect === 'write' && 'If a call is cut off, the tool finds out whether it took effect.',
  ].filter(Boolean);
}

function section(tool, rules = '') {
  const { name, description, inputSchema, outputSchema } = tool;
  const args = fieldsOf(inputSchema).map(argumentRow);
  const outputs = fieldsOf(outputSchema ?? {}).map((field) => [
    code(field.name),
    code(typeText(field.schema)),
    field.schema.description ?? '',
  ]);
  return [
    `### ${code(name)}`,
    description,
    traitsOf(tool).join(' '),
    args.length > 0 ? table(['Argument', 'Type', 'Default', 'Meaning'], args) : 'It takes no arguments.',
    table(['Output', 'Type', 'Meaning'], outputs),
    rules,
  ].join('\n\n');
}

const familyOf = ({ name }) => name.split('.')[0];

export async function sections() {
  const catalog = await buildCatalog(resolveConfig({}, import.meta.dirname));
  const tools = [...catalog.tools.values()];
  await catalog.close();
  const families = [...new Set(tools.map(familyOf))].flatMap((family) => {
    const own = tools.filter((tool) => familyOf(tool) === family);
    const { shared, byTool } = rulesOf(family, own);
    return [`## ${family}`, shared, ...own.map((tool) => section(tool, byTool.get(tool.name)))];
  });
  return [introduction, ...families];
}
