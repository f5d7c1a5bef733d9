import type { ToolEntry } from '../../operations/authoring.js';
import { isJsonObject, type Json, type JsonObject } from '../../protocol.js';
import { table } from '../terminal/table.js';
import { paragraph } from './paragraph.js';

export function toolTable(tools: ToolEntry[]): string[] {
  if (tools.length === 0) return ['There are no tools. List a module under `tools` in the config.'];
  const gate = ({ gates }: ToolEntry): string => gates.map(({ source, when }) => source + (when ? '?' : '')).join(', ');
  return [
    ...table(tools, [
      { title: 'TOOL', text: ({ name }) => name },
      { title: 'EFFECT', text: ({ effect }) => effect },
      { title: 'GATE', text: (tool) => (tool.denied ? 'denied' : gate(tool)) },
      { title: 'OUTPUT', text: ({ trusted }) => (trusted ? 'trusted' : '') },
      { title: 'ARGUMENTS', text: argumentsText, least: 16 },
    ]),
    '',
    '? marks an optional argument, and * a target of the guard.',
    '`dplan tools NAME` describes one, with its arguments and output.',
  ];
}

function argumentsText({ input, targets }: ToolEntry): string {
  return fieldsOf(input)
    .map((field) => (targets?.includes(field.name) ? '*' : '') + shortName(field))
    .join(', ');
}

function targetsText({ effect, targets }: ToolEntry): string {
  if (targets?.length) return targets.join(', ');
  if (targets) return 'none, so the guard never asks';
  return effect === 'read' ? 'none' : 'not named, so the guard asks about every steered call';
}

export function toolLines(tool: ToolEntry): string[] {
  const { name, description, effect, denied, gates, trusted, literal, input, output } = tool;
  const gate = gates.map(({ source, when }) => (when === null ? source : `${source} if ${when}`)).join('; ');
  return [
    ...[
      description ? `${name}: ${description}` : name,
      `Effect: ${effect}`,
      denied ? 'Denied by the policy: no plan may call it' : `Gate: ${gate || 'none'}`,
      `Targets: ${targetsText(tool)}`,
      `Trusted: ${trusted ? 'yes' : 'no, its output counts as outside text'}`,
    ].flatMap((text) => paragraph(text, '', '  ')),
    ...shapeLines('Arguments', input, literal),
    ...(output ? shapeLines('Output', output, []) : ['Output: not declared']),
  ];
}

interface Field {
  name: string;
  schema: JsonObject;
  required: boolean;
}

export function fieldsOf({ properties, required }: JsonObject): Field[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    schema: isJsonObject(schema) ? schema : {},
    required: Array.isArray(required) && required.includes(name),
  }));
}

function shortName({ name, required }: Field): string {
  return required ? name : `${name}?`;
}

function shapeLines(title: string, shape: JsonObject, literal: readonly string[]): string[] {
  const fields = fieldsOf(shape);
  if (fields.length === 0) {
    return paragraph(`${title}: ${shape.additionalProperties === false ? 'none' : typeText(shape)}`, '', '  ');
  }
  const lines = fields.flatMap((field) => {
    const { default: byDefault, description } = field.schema;
    const text = [
      `${shortName(field)}: ${typeText(field.schema)}`,
      byDefault === undefined ? '' : `, default ${JSON.stringify(byDefault)}`,
      literal.includes(field.name) ? ', takes no expression' : '',
      typeof description === 'string' ? `. ${description}` : '',
    ];
    return paragraph(text.join(''), '  ', '    ');
  });
  return [`${title}:`, ...lines];
}

export function typeText(schema: Json | undefined): string {
  if (!isJsonObject(schema)) return 'any';
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(values)) return values.map((value) => JSON.stringify(value)).join(' | ');
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) return options.map(typeText).join(' | ');
  if (schema.type === 'array') return `[${typeText(schema.items)}]`;
  const fields = fieldsOf(schema).map((field) => `${shortName(field)}: ${typeText(field.schema)}`);
  if (fields.length > 0) return `{${fields.join(', ')}}`;
  const types = [schema.type].flat().filter((type) => typeof type === 'string');
  return types.join(' | ') || 'any';
}
