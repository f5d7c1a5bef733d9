import path from 'node:path';
import { z } from 'zod';
import { testFileSchema } from '../../../dist/testing/schema.js';
import { commentOn, exportsOf, parse } from '../declarations.mjs';
import { typeOf } from '../fields.mjs';
import { code } from '../markdown.mjs';
import { item, Signature } from '../signatures.mjs';

export const title = 'Library';
export const source = 'the comments on what is exported, or src/testing/schema.ts';

const introduction = `All that the package exports, and the fields of a [test file](#test-files). The guides to the
[library](../guides/library.md), [tools](../guides/tools.md) and [tests](../guides/testing.md) show them in use. The
command line's \`--json\` and the HTTP API give the same shapes. Times are ISO 8601.`;

const entries = { 'durable-plan': 'index', 'durable-plan/worker': 'worker', 'durable-plan/testing': 'testing' };

/** The other pages, and "Test files", explain these. */
const opaque = new Set(['DiagnosticCode', 'StepKind', 'Host', 'PlanTest', 'MockEntry']);

const byName = (a, b) => a.name.localeCompare(b.name, 'en');
const links = (names) => names.map((name) => `[${code(name)}](#${name.toLowerCase()})`).join(', ');

function exportSections() {
  const modules = Object.entries(entries).map(([name, file]) => ({
    name,
    exports: exportsOf(parse(path.join(import.meta.dirname, `../../../src/${file}.ts`))).sort(byName),
  }));
  const exported = new Map(modules.flatMap(({ exports }) => exports.map((each) => [each.name, each.declaration])));
  const others = new Map();

  function section({ name, note, declaration }) {
    if (note) return `### ${code(name)}\n\n${note}`;
    if (!commentOn(declaration)) throw new Error(`The library's "${name}" has no description.`);
    const signature = new Signature(exported, opaque);
    const paragraphs = signature.of(declaration);
    signature.uses.delete(name);
    for (const [used, found] of signature.uses) if (!exported.has(used)) others.set(used, found);
    const uses = signature.uses.size > 0 ? `See ${links([...signature.uses.keys()])}.` : '';
    return [`### ${code(name)}`, ...paragraphs, uses].join('\n\n');
  }

  const main = modules.flatMap(({ name, exports }) => [
    `## ${code(name)}`,
    links(exports.map((each) => each.name)),
    ...exports.map(section),
  ]);
  // A section can add to `others`, and the loop then comes to that too.
  const rest = [];
  for (const [name, declaration] of others) rest.push({ name, text: section({ name, declaration }) });
  const texts = rest.sort(byName).map(({ text }) => text);
  return [...main, '## Other shapes', 'The exports use these, which cannot be imported by name.', ...texts];
}

/** The objects in a JSON Schema that have a title, the outer ones first. */
function shapesIn(schema) {
  if (typeof schema !== 'object' || schema === null) return [];
  return [...(schema.title && schema.properties ? [schema] : []), ...Object.values(schema).flatMap(shapesIn)];
}

function fieldList({ properties, required = [] }) {
  const items = Object.entries(properties).map(([name, field]) => {
    if (!field.description) throw new Error(`The field "${name}" of a test file has no description.`);
    const type = typeOf(field).replace(' or null', '');
    return item(`${code(name)} _(${type}${required.includes(name) ? '; required' : ''})_`, field.description);
  });
  return items.join('\n');
}

function testFileSections() {
  const file = z.toJSONSchema(testFileSchema, { io: 'input', unrepresentable: 'any' });
  const shapes = new Map(shapesIn(file).map((shape) => [shape.title, shape]));
  return [
    '## Test files',
    '`dplan test` reads these from each `*.test.yaml`.',
    fieldList(file),
    ...[...shapes].flatMap(([name, shape]) => [`### Fields of each ${name}`, shape.description, fieldList(shape)]),
  ];
}

export const sections = () => [introduction, ...exportSections(), ...testFileSections()];
