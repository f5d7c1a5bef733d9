import { readFileSync } from 'node:fs';
import path from 'node:path';
import { limits, mebibytes } from '../../../dist/limits.js';
import { roles } from '../../../dist/operations/actor.js';
import { jsonSchemaOf } from '../../../dist/server/api/input.js';
import { parametersOf } from '../../../dist/server/api/route.js';
import { routes } from '../../../dist/server/api/routes.js';
import { streamRoutes } from '../../../dist/server/api/streams.js';
import { typeOf } from '../fields.mjs';
import { code, table } from '../markdown.mjs';

export const title = 'API';
export const source = 'src/server/api/ or scripts/reference/api.md';

const read = (file) => readFileSync(path.join(import.meta.dirname, file), 'utf8');

function fieldRow(name, schema, isRequired) {
  if (!schema.description) throw new Error(`The field "${name}" has no description.`);
  const range = schema.maximum < Number.MAX_SAFE_INTEGER ? `, up to ${schema.maximum.toLocaleString('en')}` : '';
  const byDefault = schema.default === undefined ? '' : code(JSON.stringify(schema.default));
  return [code(name), typeOf(schema) + range, isRequired ? 'required' : byDefault, schema.description];
}

function fieldTable({ method, path: route, takes, operation, body }) {
  const whole = jsonSchemaOf(takes ?? operation.input);
  const { properties = {}, required = [] } = body ? whole.properties[body] : whole;
  const rows = Object.entries(properties)
    // A part of the path needs no row, unless it takes only certain words.
    .filter(([name, schema]) => !parametersOf(route).includes(name) || schema.enum)
    .map(([name, schema]) => fieldRow(name, schema, required.includes(name)));
  return rows.length > 0 ? [table([method === 'GET' ? 'Parameter' : 'Field', 'Type', 'Default', 'Meaning'], rows)] : [];
}

function section(row) {
  const { does, roles: allowed } = row.operation;
  const who = allowed.length === roles.length ? 'Any role' : `The role ${allowed.map(code).join(' or ')}`;
  return [
    `### ${code(`${row.method} ${row.path}`)}`,
    `${who} may ${does}.`,
    ...fieldTable(row),
    `**${row.status ?? 200}:** ${row.gives}`,
    row.details ?? [],
  ].flat();
}

const streams = streamRoutes.map((row) => ({ ...row, method: 'GET', operation: { does: row.does, roles } }));
const sectionsOf = (rows) => rows.flatMap(section).join('\n\n');

const groupOf = ({ method, path: route }) => {
  if (route.startsWith('/api/triggers')) return 'triggers';
  if (/^\/api\/(runs|prune|inbox|locks)/.test(route)) return method === 'GET' ? 'reading' : 'changing';
  return 'project';
};

/** Handlers are set only inside a running workflow, so their names and descriptions are read from the source. */
function handlers(heading, file, pattern) {
  const rows = [...read(`../../../src/workflows/${file}`).matchAll(pattern)]
    .filter(({ groups }) => !groups.text.endsWith('Not for people'))
    .map(({ groups }) => [code(groups.name), groups.text.replace(/\{.*\}$/, code)]);
  if (rows.length === 0) throw new Error(`No handler was found in ${file}.`);
  return table([heading, 'Meaning'], rows);
}

export function sections() {
  const groups = ['reading', 'changing', 'triggers', 'project'];
  const parts = {
    ...Object.fromEntries(groups.map((group) => [group, sectionsOf(routes.filter((row) => groupOf(row) === group))])),
    streams: sectionsOf(streams),
    signals: handlers('Signal', 'signals.ts', /^ {2}\['(?<name>\w+)', (['"])(?<text>.*)\2\],$/gm),
    queries: handlers('Query', 'queries.ts', /on(?:Query|Report)\(\s*'(?<name>\w+)',\s*(['"])(?<text>.*?)\2,\s/g),
    bodySize: mebibytes(limits.api.bodyBytes),
    listSize: mebibytes(limits.api.listCharacters),
    deliverySize: mebibytes(limits.hooks.bodyBytes),
    openStreams: limits.api.streams.toLocaleString('en'),
    streamsOfPerson: limits.api.streamsOfPerson,
  };
  const fill = (_, name) => {
    if (name in parts) return parts[name];
    throw new Error(`Nothing fills {{${name}}}.`);
  };
  return [read('../api.md').replace(/\{\{(\w+)\}\}/g, fill)];
}
