import { buildCatalog } from '../../../dist/catalog/index.js';
import { fieldsOf, typeText } from '../../../dist/cli/views/tools.js';
import { resolveConfig } from '../../../dist/config/index.js';
import { code, table } from '../markdown.mjs';

export const title = 'Built-in tools';
export const source = "the tools' definitions";

const introduction = 'Every project has these tools, and `dplan tools NAME` describes one in the terminal.';

function argumentRow({ name, schema, required }, literal) {
  const byDefault = schema.default === undefined ? '' : code(JSON.stringify(schema.default));
  const meaning = [schema.description ?? '', literal.includes(name) ? 'Takes no expression.' : ''].join(' ').trim();
  return [code(name), code(typeText(schema)), required ? 'required' : byDefault, meaning];
}

function section({ name, description, effect, reconciles, literal, inputSchema, outputSchema }) {
  const args = fieldsOf(inputSchema).map((field) => argumentRow(field, literal));
  const outputs = fieldsOf(outputSchema ?? {}).map((field) => [
    code(field.name),
    code(typeText(field.schema)),
    field.schema.description ?? '',
  ]);
  return [
    `### ${code(name)}`,
    description,
    `Effect: ${code(effect)}.${reconciles ? ' If a call is cut off, the tool finds out whether it took effect.' : ''}`,
    args.length > 0 ? table(['Argument', 'Type', 'Default', 'Meaning'], args) : 'It takes no arguments.',
    table(['Output', 'Type', 'Meaning'], outputs),
  ].join('\n\n');
}

const familyOf = ({ name }) => name.split('.')[0];

export async function sections() {
  const catalog = await buildCatalog(resolveConfig({}, import.meta.dirname));
  const tools = [...catalog.tools.values()];
  await catalog.close();
  const families = [...new Set(tools.map(familyOf))].flatMap((family) => [
    `## ${family}`,
    ...tools.filter((tool) => familyOf(tool) === family).map(section),
  ]);
  return [introduction, ...families];
}
